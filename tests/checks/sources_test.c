/* docs/sources.tsv says which rule each fact of each source became. It must agree with the rules.
 */
#include <criterion/criterion.h>

#include "checks/rules.h"
#include "model/target.h"
#include "tests/support/scratch.h"

enum field {
    SOURCES,
    SECTION,
    FACT,
    RULES,
    REASON,
    FIELD_COUNT,
};

struct row {
    char *fields[FIELD_COUNT];
    unsigned line;
};

typedef VECTOR(struct row) row_list;

static const struct source {
    const char *name;
    unsigned families; /* Those that it is the manual of; 0 for a compiler. */
} sources[] = {
    {"Vega", GFX900},  {"CDNA1", GFX908}, {"CDNA2", GFX90A}, {"CDNA3", GFX942}, {"CDNA4", GFX950},
    {"CDNA5", GFX125}, {"RDNA1", GFX101}, {"RDNA2", GFX103}, {"RDNA3", GFX110}, {"RDNA3.5", GFX115},
    {"RDNA4", GFX120}, {"ACO", 0},        {"GCC", 0},        {"LLVM", 0},       {"stinkytofu", 0},
};

static char *copy_of(const char *text)
{
    return test_printf("%s", text);
}

static row_list read_rows(void)
{
    struct span file = read_file(SOURCE_ROOT "/docs/sources.tsv");
    char *rest = test_printf("%.*s", (int)file.length, file.data);
    cr_assert_str_eq(strsep(&rest, "\n"), "source\tsection\tfact\trules\treason");
    row_list rows = {0};
    while (rest && *rest) {
        char *line = strsep(&rest, "\n");
        struct row row = {.line = rows.count + 2};
        for (int field = 0; field < FIELD_COUNT; field++) {
            row.fields[field] = strsep(&line, "\t");
            cr_assert(row.fields[field] && *row.fields[field], "line %u lacks a field", row.line);
        }
        cr_assert_null(line, "line %u has too many fields", row.line);
        *VECTOR_PUSH(test_arena(), &rows) = row;
    }
    return rows;
}

static bool lists(const char *words, const char *word)
{
    return strstr(test_printf(" %s ", words), test_printf(" %s ", word));
}

Test(sources, are_all_there_and_no_others)
{
    row_list rows = read_rows();
    bool seen[COUNT_OF(sources)] = {0};
    FOR_EACH(const struct row, row, &rows) {
        for (char *rest = copy_of(row->fields[SOURCES]); rest;) {
            const char *name = strsep(&rest, " ");
            size_t i = 0;
            while (i < COUNT_OF(sources) && strcmp(sources[i].name, name) != 0)
                i++;
            cr_assert_lt(i, COUNT_OF(sources), "line %u: no source `%s`", row->line, name);
            seen[i] = true;
        }
    }
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        cr_expect(seen[i], "nothing is taken from %s", sources[i].name);
}

Test(sources, give_each_fact_a_rule_or_a_reason)
{
    row_list rows = read_rows();
    FOR_EACH(const struct row, row, &rows) {
        if (!strcmp(row->fields[RULES], "-")) {
            cr_expect_str_neq(row->fields[REASON], "-", "line %u has neither", row->line);
            continue;
        }
        for (char *rest = copy_of(row->fields[RULES]); rest;) {
            const char *id = strsep(&rest, " ");
            cr_expect(rule_find(span_of(id)), "line %u: no rule `%s`", row->line, id);
        }
    }
}

Test(sources, account_for_every_rule_of_waits_hazards_and_memory)
{
    row_list rows = read_rows();
    const struct rule *rule;
    for (size_t i = 0; (rule = rule_at(i)); i++) {
        bool listed = false;
        FOR_EACH(const struct row, row, &rows)
            listed = listed ||
                     (strstr(row->fields[RULES], rule->id) && lists(row->fields[RULES], rule->id));
        if (rule_is_in(rule, "wait") || rule_is_in(rule, "hazard") || rule_is_in(rule, "memory"))
            cr_expect(listed, "%s has no line", rule->id);
    }
}

/* The processors that the row's rules apply to. Each must cite a manual. */
static unsigned families_checked(const struct row *row)
{
    unsigned families = 0;
    for (char *rest = copy_of(row->fields[RULES]); rest;) {
        const struct rule *rule = rule_find(span_of(strsep(&rest, " ")));
        if (!rule || rule_is_input(rule))
            return GFX_ALL;
        cr_expect(strstr(rule->source, "manual"), "line %u: %s cites no manual", row->line,
                  rule->id);
        families |= rule->families;
    }
    return families;
}

Test(sources, that_are_manuals_are_cited_and_their_processors_checked)
{
    row_list rows = read_rows();
    FOR_EACH(const struct row, row, &rows) {
        unsigned described = 0;
        for (size_t i = 0; i < COUNT_OF(sources); i++)
            described |= lists(row->fields[SOURCES], sources[i].name) ? sources[i].families : 0;
        unsigned unchecked = described ? described & ~families_checked(row) : 0;
        cr_expect_not(unchecked, "line %u: no rule of it applies to %s", row->line,
                      families_name(test_arena(), unchecked));
    }
}
