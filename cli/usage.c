#include "cli/usage.h"

#include <errno.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "checks/rules.h"
#include "engine/engine.h"

void complain_of_unknown(const char *kind, const struct guess *guess, const char *listing)
{
    if (guess->best)
        complain("unknown %s `%s`; did you mean `%s`?", kind, guess->typed, guess->best);
    else
        complain("unknown %s `%s`; see `wavelint %s`", kind, guess->typed, listing);
}

static void complain_of_option(const char *command, const char *argument,
                               const struct option *options)
{
    struct arena arena = {0};
    bool is_short = optopt && strncmp(argument, "--", 2) != 0;
    struct guess guess = {
        .typed = is_short ? arena_printf(&arena, "-%c", optopt)
                          : arena_string(&arena, (struct span){argument, strcspn(argument, "=")}),
    };
    for (; options->name; options++)
        guess_offer(&guess, arena_printf(&arena, "--%s", options->name));
    complain_of_unknown("option", &guess, arena_printf(&arena, "%s --help", command));
    arena_free(&arena);
}

int next_option(int argc, char **argv, const char *letters, const struct option *options)
{
    int index = -1, code = getopt_long(argc, argv, letters, options, &index);
    bool value_is_apart = index >= 0 && optarg == argv[optind - 1];
    const char *argument = argv[optind - 1 - value_is_apart];
    /* A later option could make an abbreviation ambiguous, and so break a script. */
    bool is_abbreviated = index >= 0 && strcspn(argument + 2, "=") != strlen(options[index].name);
    if (code == ':')
        complain("`%s` needs a value", argument);
    else if (code == '?' || is_abbreviated)
        complain_of_option(argv[0], argument, options);
    else
        return code;
    return '?';
}

const struct rule *rule_argument(const char *id)
{
    const struct rule *rule = rule_find(span_of(id));
    if (rule)
        return rule;
    struct guess guess = rule_guess(id);
    complain_of_unknown("rule", &guess, "rules");
    return NULL;
}

bool wants_colour(FILE *stream)
{
    const char *no_colour = getenv("NO_COLOR");
    const char *kind = getenv("TERM");
    return isatty(fileno(stream)) && !(no_colour && *no_colour) && !(kind && !strcmp(kind, "dumb"));
}

bool is_help_option(const char *argument)
{
    return !strcmp(argument, "--help") || !strcmp(argument, "-h");
}

bool flush_output(void)
{
    static bool failed_before;
    if (!fflush(stdout) && !ferror(stdout))
        return true;
    if (errno != EPIPE && !failed_before)
        complain("cannot write to standard output: %s", strerror(errno));
    failed_before = true;
    clearerr(stdout);
    return false;
}

bool read_number(const char *option, const char *value, uint32_t least, uint32_t most,
                 uint32_t *number)
{
    char *end;
    unsigned long long parsed = strtoull(value, &end, 10);
    if (*value < '0' || *value > '9' || *end || parsed < least || parsed > most) {
        complain("%s takes a number from %u to %u, not `%s`", option, least, most, value);
        return false;
    }
    *number = (uint32_t)parsed;
    return true;
}

bool read_time_limit(const char *value, uint32_t *seconds)
{
    if (!read_number("--max-seconds", value, 0, INT32_MAX, seconds))
        return false;
    *seconds = *seconds ? *seconds : NO_TIME_LIMIT;
    return true;
}

uint32_t usable_cores(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) ? 1 : (uint32_t)CPU_COUNT(&cores);
}
