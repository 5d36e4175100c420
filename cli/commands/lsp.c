#include <stdio.h>

#include "cli/commands/commands.h"
#include "cli/usage.h"
#include "daemon/process.h"
#include "lsp/server.h"

int lsp_command(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        if (is_help_option(argv[i])) {
            puts("Usage: wavelint lsp [--stdio]\n\n"
                 "Speak the Language Server Protocol 3.17 on standard input and output, for an\n"
                 "editor. Targets and rules come from the files and from .wavelint.json.\n\n"
                 "  --stdio  changes nothing; some editors pass it");
            return EXIT_CLEAN;
        }
        if (strcmp(argv[i], "--stdio") != 0) {
            complain("unexpected argument `%s`; see `wavelint lsp --help`", argv[i]);
            return EXIT_UNCHECKED;
        }
    }
    process_keep_freed_memory();
    return server_run(usable_cores() + 1) ? EXIT_CLEAN : EXIT_ERRORS;
}
