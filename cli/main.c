#include <locale.h>
#include <signal.h>
#include <stdio.h>

#include "cli/commands/commands.h"
#include "cli/output/demangler.h"
#include "cli/usage.h"
#include "daemon/process.h"

static const struct command {
    const char *name, *summary;
    int (*run)(int argc, char **argv);
} commands[] = {
    {"check", "Check assembly files, JSON streams or folders", check_command},
    {"compare", "Show the findings that a new build has gained and lost", compare_command},
    {"fix", "Apply the fixes to assembly files", fix_command},
    {"dump", "Show the control-flow graph or the values of registers", dump_command},
    {"serve", "Run the daemon", serve_command},
    {"hook", "Install or remove a Git pre-commit hook", hook_command},
    {"lsp", "Run the language server, for an editor", lsp_command},
    {"explain", "Describe one rule, with an example", explain_command},
    {"rules", "List the rules", rules_command},
    {"targets", "List the processors", targets_command},
};

static void print_help(FILE *stream)
{
    fputs("wavelint finds missing waits, hazards and memory-ordering faults in AMDGPU code.\n\n"
          "Usage: wavelint COMMAND [ARGUMENT...]\n\nCommands:\n",
          stream);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(stream, "  %-9s%s\n", commands[i].name, commands[i].summary);
    fputs("\nOptions:\n"
          "  -h, --help  Show this help, or after a command its own\n"
          "  --version   Show the version\n\n"
          "Example: wavelint check --target gfx942 kernel.s\n",
          stream);
}

static int run_command(int argc, char **argv)
{
    struct guess guess = {.typed = argv[0]};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (!strcmp(argv[0], commands[i].name))
            return commands[i].run(argc, argv);
        guess_offer(&guess, commands[i].name);
    }
    guess_offer(&guess, "--help");
    guess_offer(&guess, "--version");
    complain_of_unknown(argv[0][0] == '-' ? "option" : "command", &guess, "--help");
    return EXIT_UNCHECKED;
}

static int dispatch(int argc, char **argv)
{
    if (argc < 2) {
        print_help(stderr);
        return EXIT_UNCHECKED;
    }
    bool wants_help = is_help_option(argv[1]) || !strcmp(argv[1], "help");
    if (wants_help && argc > 2)
        return run_command(2, (char *[]){argv[2], "--help", NULL});
    if (wants_help)
        print_help(stdout);
    else if (!strcmp(argv[1], "--version"))
        puts("wavelint " WAVELINT_VERSION);
    else
        return run_command(argc - 1, argv + 1);
    return EXIT_CLEAN;
}

int main(int argc, char **argv)
{
    process_set_up();
    /* Findings are written a word at a time, which without a buffer is a system call each. */
    (void)setvbuf(stderr, NULL, _IOLBF, 0);
    demangle_use(demangle_in_child);
    /* Output is UTF-8 whatever the user's locale, and its widths must be measured as such. */
    setlocale(LC_CTYPE, "C.UTF-8");
    /* A write that fails is reported, and cleaned up after. */
    sigaction(SIGPIPE, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
    sigaction(SIGXFSZ, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);

    int status = dispatch(argc, argv);
    return flush_output() ? status : EXIT_UNCHECKED;
}
