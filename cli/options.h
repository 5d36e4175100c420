/* The command line of `wavelint check`, `compare`, `fix` and `dump`; argv[0] tells them apart. */
#ifndef WAVELINT_CLI_OPTIONS_H
#define WAVELINT_CLI_OPTIONS_H

#include "cli/transport/transport.h"
#include "engine/engine.h"

enum format {
    FORMAT_HUMAN,
    FORMAT_JSONL,
    FORMAT_SARIF,
    FORMAT_HTML,
};

/* Of FORMAT_HUMAN. */
enum view {
    VIEW_CAUSES,
    VIEW_SUMMARY,
    VIEW_ALL,
};

struct options {
    const char *target; /* A valid id, or NULL. */
    unsigned wave;      /* May be 0. */
    struct launch launch;
    enum convention_id convention;
    struct span intent; /* The contents of the file, if `intent_name` is set. */
    const char *intent_name;
    VECTOR(const char *) enable;
    bool strict;
    bool raw;
    const char *compiler; /* May be NULL, like `build`. */
    const char *build;    /* A compilation database, or its folder. */
    name_list compiler_arguments;
    name_list include;
    defsym_list defsyms;
    const char *config; /* The one settings file; NULL to look for them. */
    bool no_config;
    bool skip_foreign;
    bool hook;   /* Implies skip_foreign. */
    bool staged; /* Implies hook. */
    struct limits limits;
    const char *server; /* NULL to check in this process. */
    const char *token_file;
    struct client_options client;
    uint32_t jobs;
    const char *baseline; /* For every input; NULL for what its settings name. */
    bool no_baseline, writes_baseline;
    enum format format;
    enum view view;
    bool compares; /* The two paths are an old build and a new one. */
    bool colour, colour_is_chosen;
    bool fixes, diff, errors_only;
    bool findings_aside; /* On standard error, since standard output is for text. */
    bool help;           /* If set, nothing else is. */
    char **paths;        /* Up to a NULL: none if `staged`, else at least one. */
};

extern const char check_help[];

/* Parses the command line, and prints `help` or calls `command`. Returns the exit status. */
int options_run(int argc, char **argv, const char *help,
                int (*command)(struct arena *arena, struct options *options));

#endif
