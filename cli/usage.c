#include "cli/usage.h"

#include <ctype.h>
#include <errno.h>
#include <sched.h>
#include <stdlib.h>

#include "base/bits.h"
#include "checks/rules.h"
#include "protocol/paint.h"

enum {
    LONGEST_NAME = 63
};

/* Insertions, deletions, replacements and swaps of neighbours, whatever the case of `typed`. */
static size_t edit_distance(const char *typed, size_t rows, const char *name, size_t columns)
{
    uint8_t cost[LONGEST_NAME + 1][LONGEST_NAME + 1] = {{0}};
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            unsigned best = (unsigned)(i + j);
            if (i && j) {
                bool differs = tolower((unsigned char)typed[i - 1]) != name[j - 1];
                best = min_unsigned(cost[i - 1][j - 1] + differs,
                                    min_unsigned(cost[i - 1][j], cost[i][j - 1]) + 1);
            }
            if (i > 1 && j > 1 && typed[i - 1] == name[j - 2] && typed[i - 2] == name[j - 1])
                best = min_unsigned(best, cost[i - 2][j - 2] + 1U);
            cost[i][j] = (uint8_t)best;
        }
    }
    return cost[rows][columns];
}

void guess_offer(struct guess *guess, const char *name)
{
    /* A rule may be typed without its family. */
    const char *slash = strchr(name, '/');
    const char *compared = slash && !strchr(guess->typed, '/') ? slash + 1 : name;
    size_t typed_length = strlen(guess->typed);
    size_t length = strlen(compared);
    if (typed_length > LONGEST_NAME || length > LONGEST_NAME)
        return;
    size_t distance = edit_distance(guess->typed, typed_length, compared, length);
    if (distance <= (length + 1) / 3 && (!guess->best || distance < guess->distance)) {
        guess->best = name;
        guess->distance = distance;
    }
}

void complain(const char *format, ...)
{
    struct arena arena = {0};
    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_vprintf(&arena, format, arguments);
    va_end(arguments);
    fputs("wavelint: ", stderr);
    paint(&(struct terminal){stderr, false}, STYLE_PLAIN, span_of(message));
    fputc('\n', stderr);
    arena_free(&arena);
}

void complain_of_unknown(const char *kind, const struct guess *guess, const char *listing)
{
    if (guess->best)
        complain("unknown %s `%s`; did you mean `%s`?", kind, guess->typed, guess->best);
    else
        complain("unknown %s `%s`; see `wavelint %s`", kind, guess->typed, listing);
}

void complain_of_option(int returned, char **argv, const struct option *options)
{
    const char *argument = argv[optind - 1];
    if (returned == ':') {
        complain("`%s` needs a value", argument);
        return;
    }
    struct arena arena = {0};
    bool is_short = optopt && strncmp(argument, "--", 2) != 0;
    struct guess guess = {
        .typed = is_short ? arena_printf(&arena, "-%c", optopt)
                          : arena_string(&arena, (struct span){argument, strcspn(argument, "=")}),
    };
    for (; options->name; options++)
        guess_offer(&guess, arena_printf(&arena, "--%s", options->name));
    complain_of_unknown("option", &guess, arena_printf(&arena, "%s --help", argv[0]));
    arena_free(&arena);
}

const struct rule *rule_argument(const char *id)
{
    const struct rule *rule = rule_find(span_of(id));
    if (rule)
        return rule;
    struct guess guess = {.typed = id};
    for (size_t i = 0; rule_at(i); i++)
        guess_offer(&guess, rule_at(i)->id);
    complain_of_unknown("rule", &guess, "rules");
    return NULL;
}

bool is_help_option(const char *argument)
{
    return !strcmp(argument, "--help") || !strcmp(argument, "-h");
}

bool flush_output(void)
{
    if (!fflush(stdout) && !ferror(stdout))
        return true;
    if (errno != EPIPE)
        complain("cannot write to standard output: %s", strerror(errno));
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

uint32_t usable_cores(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) ? 1 : (uint32_t)CPU_COUNT(&cores);
}
