#include <stdio.h>

#include "cli/commands/commands.h"
#include "cli/inputs/file_names.h"
#include "cli/usage.h"
#include "daemon/process.h"
#include "lsp/server.h"

static const char lsp_help[] =
    "Usage: wavelint lsp [OPTION...]\n"
    "\n"
    "Speak the Language Server Protocol 3.17 on standard input and output, for an\n"
    "editor. Targets and rules come from the files and from .wavelint.json.\n"
    "\n"
    "Options:\n"
    "  --compile-on-save       Compile and check HIP and OpenCL files when they are saved. This\n"
    "                          runs the commands of the project's compile_commands.json\n"
    "  -p, --build DIR         Where that file is (default: the source's folder or one above,\n"
    "                          or `build` in one of those)\n"
    "  --stdio                 Changes nothing; some editors pass it\n"
    "  -h, --help              Show this help\n";

static const struct option lsp_options[] = {
    {"compile-on-save", no_argument, NULL, 'c'},
    {"build", required_argument, NULL, 'p'},
    {"stdio", no_argument, NULL, 's'},
    {"help", no_argument, NULL, 'h'},
    {0},
};

int lsp_command(int argc, char **argv)
{
    struct compiling compiling = {0};
    for (int option; (option = next_option(argc, argv, ":p:h", lsp_options)) != -1;) {
        if (option == 'h')
            fputs(lsp_help, stdout);
        if (option == 'h' || option == '?')
            return option == 'h' ? EXIT_CLEAN : EXIT_UNCHECKED;
        compiling.on_save |= option == 'c';
        if (option == 'p')
            compiling.build = optarg;
    }
    if (optind < argc) {
        complain("unexpected argument `%s`; see `wavelint lsp --help`", argv[optind]);
        return EXIT_UNCHECKED;
    }
    struct arena arena = {0};
    if (compiling.build)
        compiling.build = absolute_name(&arena, compiling.build);
    process_keep_freed_memory();
    bool was_shut_down = server_run(usable_cores() + 1, compiling);
    arena_free(&arena);
    return was_shut_down ? EXIT_CLEAN : EXIT_ERRORS;
}
