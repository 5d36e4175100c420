/* `wavelint hook`. The script is the same for everyone: the program's path is kept in Git's
 * configuration, so no path is ever shell code, and a hook is ours only if it is exactly that text.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/commands/commands.h"
#include "cli/git/git.h"
#include "cli/inputs/inputs.h"
#include "cli/usage.h"
#include "project/paths.h"

#define PROGRAM_KEY "wavelint.program"

static const char script[] = "#!/bin/sh\n"
                             "# Written by `wavelint hook install`.\n"
                             "program=$(git config " PROGRAM_KEY ")\n"
                             "[ -x \"$program\" ] || program=wavelint\n"
                             "exec \"$program\" check --staged\n";

static const char help[] =
    "Usage: wavelint hook install|uninstall\n"
    "\n"
    "Adds to this Git repository, or removes, a pre-commit hook that runs\n"
    "`wavelint check --staged`. Another hook in its place is never changed.\n";

enum owner {
    OWNER_NONE,
    OWNER_WAVELINT,
    OWNER_OTHER,
};

static enum owner owner_of(struct arena *arena, const char *hook)
{
    struct stat status;
    if (lstat(hook, &status))
        return OWNER_NONE;
    if (!S_ISREG(status.st_mode))
        return OWNER_OTHER;
    struct contents contents;
    bool is_ours = !input_read(arena, &(struct input){.name = hook, .path = hook}, &contents) &&
                   span_is(contents.bytes, script);
    contents_release(&contents);
    return is_ours ? OWNER_WAVELINT : OWNER_OTHER;
}

/* If it fails, the reason shows when the hook is created. */
static void make_folders(struct arena *arena, const char *file)
{
    for (const char *slash = file; (slash = strchr(slash + 1, '/'));)
        mkdir(arena_string(arena, (struct span){file, (size_t)(slash - file)}), 0777);
}

/* False with errno set. */
static bool create_hook(struct arena *arena, const char *hook)
{
    make_folders(arena, hook);
    int descriptor = open(hook, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0777);
    if (descriptor < 0)
        return false;
    bool written = dprintf(descriptor, "%s", script) > 0;
    if (!close(descriptor) && written)
        return true;
    int error = errno;
    unlink(hook);
    errno = error;
    return false;
}

static bool remember_program(struct arena *arena)
{
    char *program = realpath("/proc/self/exe", NULL);
    if (!program)
        complain("cannot tell where this program is: %s", strerror(errno));
    bool stored = program && !git_run(arena, GIT("config", "--local", PROGRAM_KEY, program), NULL);
    free(program);
    return stored;
}

static bool install(struct arena *arena, const char *hook)
{
    enum owner owner = owner_of(arena, hook);
    if (owner == OWNER_OTHER) {
        complain("`%s` is another hook, and is left as it is; add this line to it: "
                 "wavelint check --staged || exit",
                 hook);
        return false;
    }
    /* Git passes over a hook that has lost its permission to run. */
    if (owner == OWNER_NONE ? !create_hook(arena, hook) : access(hook, X_OK) && chmod(hook, 0755)) {
        complain("cannot install `%s`: %s", hook, strerror(errno));
        return false;
    }
    if (!remember_program(arena))
        return false;
    complain("the hook `%s` is installed", hook);
    return true;
}

static bool uninstall(struct arena *arena, const char *hook)
{
    enum owner owner = owner_of(arena, hook);
    if (owner == OWNER_OTHER) {
        complain("`%s` is another hook, or has been edited, and is left as it is", hook);
        return false;
    }
    if (owner == OWNER_WAVELINT && unlink(hook)) {
        complain("cannot remove `%s`: %s", hook, strerror(errno));
        return false;
    }
    git_run(arena, GIT("config", "--local", "--unset", PROGRAM_KEY), NULL);
    complain(owner == OWNER_NONE ? "there is no hook `%s`" : "the hook `%s` is removed", hook);
    return true;
}

int hook_command(int argc, char **argv)
{
    if (argc > 1 && is_help_option(argv[argc - 1])) {
        fputs(help, stdout);
        return EXIT_CLEAN;
    }
    bool installs = argc == 2 && !strcmp(argv[1], "install");
    if (!installs && (argc != 2 || strcmp(argv[1], "uninstall") != 0)) {
        complain("`hook` takes `install` or `uninstall`");
        return EXIT_UNCHECKED;
    }
    struct arena arena = {0};
    /* Git knows of worktrees and core.hooksPath. Asked for the file, it would follow a link. */
    const char *folder =
        git_line(&arena, GIT("rev-parse", "--path-format=absolute", "--git-path", "hooks"));
    if (!folder)
        complain("a hook needs a Git repository");
    bool done = folder && (installs ? install : uninstall)(
                              &arena, path_resolve(&arena, folder, "pre-commit"));
    arena_free(&arena);
    return done ? EXIT_CLEAN : EXIT_UNCHECKED;
}
