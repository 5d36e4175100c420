/* The commands that describe wavelint itself: `explain`, `rules` and `targets`. */
#include <stdio.h>

#include "checks/rules.h"
#include "cli/commands/commands.h"
#include "cli/usage.h"
#include "project/rule_page.h"
#include "protocol/reports/report_json.h"
#include "protocol/terminal/paint.h"

enum {
    PAGE_WIDTH = 80,
    PROCEED = -1,
};

/* PROCEED if there are that many operands; otherwise it prints the help and gives the status. */
static int expect_operands(int argc, char **argv, int operands, const char *help)
{
    for (int i = 1; i < argc; i++) {
        if (is_help_option(argv[i])) {
            fputs(help, stdout);
            return EXIT_CLEAN;
        }
    }
    if (argc == operands + 1)
        return PROCEED;
    fputs(help, stderr);
    return EXIT_UNCHECKED;
}

/* Breaks long lines at spaces, and keeps the breaks that the text has. */
static void print_wrapped(const char *text)
{
    while (*text) {
        size_t length = strcspn(text, "\n");
        const char *space = length > PAGE_WIDTH ? memrchr(text, ' ', PAGE_WIDTH + 1) : NULL;
        if (space)
            length = (size_t)(space - text);
        printf("%.*s\n", (int)length, text);
        text += length + (text[length] != '\0');
    }
}

static void print_example(const struct terminal *terminal, const struct rule *rule)
{
    fputs("\nExample", stdout);
    if (rule->example_target)
        printf(" for %s", rule->example_target);
    puts(" (`-` is in the faulty code alone, `+` in the fixed code):\n");
    for (const char *text = rule->example; *text;) {
        struct span line = {text, strcspn(text, "\n")};
        text += line.length + (text[line.length] != '\0');
        enum style style = STYLE_PLAIN;
        const char *margin = "    ";
        if (line.data[0] == '+' || line.data[0] == '-') {
            style = line.data[0] == '+' ? STYLE_ADDED : STYLE_REMOVED;
            margin = line.data[0] == '+' ? "  + " : "  - ";
            line = (struct span){line.data + 1, line.length - 1};
        }
        paint(terminal, style, span_of(margin));
        paint(terminal, style, line);
        putchar('\n');
    }
}

int explain_command(int argc, char **argv)
{
    int status = expect_operands(argc, argv, 1,
                                 "Usage: wavelint explain RULE\n\n"
                                 "Says what goes wrong under a rule, on which targets, and what "
                                 "cures it.\n`wavelint rules` lists the rules.\n");
    if (status != PROCEED)
        return status;
    const struct rule *rule = rule_argument(argv[1]);
    if (!rule)
        return EXIT_UNCHECKED;

    struct arena arena = {0};
    struct terminal terminal = {stdout, wants_colour(stdout)};
    paint(&terminal, STYLE_STRONG, span_of(rule->id));
    printf(": %s\n\n", rule->summary);
    print_wrapped(rule->explanation);
    if (rule->disputed)
        print_wrapped(arena_printf(&arena, "It is strict because %s.", rule->disputed));
    if (rule->example)
        print_example(&terminal, rule);
    printf("\nSeverity: %s\n", severity_name(rule->severity));
    if (rule->opt_in)
        printf("Opt-in: runs with --enable %s\n", rule->id);
    if (rule->disputed)
        printf("Strict: runs with --strict or --enable %s\n", rule->id);
    if (rule->families)
        print_wrapped(arena_printf(&arena, "Targets: %s", families_name(&arena, rule->families)));
    if (rule->source)
        print_wrapped(arena_printf(&arena, "Source: %s", rule->source));
    arena_free(&arena);
    return EXIT_CLEAN;
}

int rules_command(int argc, char **argv)
{
    if (argc == 3 && strcmp(argv[1], "--markdown") == 0) {
        struct arena arena = {0};
        bool printed = print_rule_page(&arena, stdout, argv[2]);
        arena_free(&arena);
        if (printed)
            return EXIT_CLEAN;
        complain("no such family; a rule's family is the part before its `/`");
        return EXIT_UNCHECKED;
    }
    int status = expect_operands(
        argc, argv, 0,
        "Usage: wavelint rules [--markdown FAMILY]\n\n"
        "Lists each rule with its severity and the fault it finds.\n\n"
        "  --markdown FAMILY  print the manual's page for wait, hazard, memory, flow or input\n");
    if (status != PROCEED)
        return status;

    size_t width = 0;
    for (size_t i = 0; rule_at(i); i++) {
        if (strlen(rule_at(i)->id) > width)
            width = strlen(rule_at(i)->id);
    }
    for (size_t i = 0; rule_at(i); i++) {
        const struct rule *rule = rule_at(i);
        printf("%-*s  %-7s  %s%s\n", (int)width, rule->id, severity_name(rule->severity),
               rule->summary,
               rule->opt_in     ? " (opt-in)"
               : rule->disputed ? " (strict)"
                                : "");
    }
    return EXIT_CLEAN;
}

int targets_command(int argc, char **argv)
{
    int status = expect_operands(argc, argv, 0,
                                 "Usage: wavelint targets\n\n"
                                 "Lists each processor with its wave sizes, the default first, and "
                                 "the features\nthat its target id may set, as in "
                                 "gfx942:sramecc+:xnack-.\n");
    if (status != PROCEED)
        return status;

    struct arena arena = {0};
    for (unsigned i = 0; i < processor_count; i++) {
        const struct processor *processor = &processors[i];
        struct target target;
        if (target_parse(&arena, span_of(processor->name), &target))
            continue;
        printf("%-17swave%u", processor->name, target.wave);
        unsigned other = target.wave == 64 ? 32 : 64;
        if (!target_set_wave(&arena, &target, other))
            printf(" wave%u", other);
        printf("%s%s\n", processor->features & FEATURE_SRAMECC ? " sramecc" : "",
               processor->features & FEATURE_XNACK ? " xnack" : "");
    }
    arena_free(&arena);
    return EXIT_CLEAN;
}
