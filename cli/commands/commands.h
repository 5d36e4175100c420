/* The subcommands. Each takes its own name as argv[0] and returns the exit status. */
#ifndef WAVELINT_CLI_COMMANDS_COMMANDS_H
#define WAVELINT_CLI_COMMANDS_COMMANDS_H

/* In rising order of precedence. */
enum exit_status {
    EXIT_CLEAN,
    EXIT_ERRORS,
    EXIT_UNCHECKED, /* Also a bad command line, or a failure of the system. */
};

int check_command(int argc, char **argv);
int compare_command(int argc, char **argv);
int fix_command(int argc, char **argv);
int dump_command(int argc, char **argv);
int serve_command(int argc, char **argv);
int hook_command(int argc, char **argv);
int lsp_command(int argc, char **argv);
int explain_command(int argc, char **argv);
int rules_command(int argc, char **argv);
int targets_command(int argc, char **argv);

#endif
