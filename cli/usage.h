/* What the subcommands share in reading their arguments and in refusing them. */
#ifndef WAVELINT_CLI_USAGE_H
#define WAVELINT_CLI_USAGE_H

#include <getopt.h>
#include <stdio.h>

#include "base/guess.h"
#include "daemon/complain.h"
#include "model/finding.h"

enum {
    MAX_JOBS = 1024
};

/* `kind` is what was expected, and `listing` the command that lists them. */
void complain_of_unknown(const char *kind, const struct guess *guess, const char *listing);

/* As getopt_long with a colon leading the letters, but without abbreviations. `?` comes after a
 * complaint. */
int next_option(int argc, char **argv, const char *letters, const struct option *options);

/* Complains and returns NULL when there is no such rule. */
const struct rule *rule_argument(const char *id);

/* Reads an option's decimal value. False after a complaint. */
bool read_number(const char *option, const char *value, uint32_t least, uint32_t most,
                 uint32_t *number);

/* Likewise for --max-seconds, where 0 stands for no limit. */
bool read_time_limit(const char *value, uint32_t *seconds);

uint32_t usable_cores(void);

/* Whether the stream is a terminal whose user wants colour. */
bool wants_colour(FILE *stream);

bool is_help_option(const char *argument);

/* False if standard output has failed since the last call. It says why, unless the reason is that
 * the reader has left, as `head` does. */
bool flush_output(void);

#endif
