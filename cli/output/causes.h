/* The findings of a run, gathered by cause. Each cause keeps one example, so memory grows with the
 * causes and their files, and by a few bytes with each finding. */
#ifndef WAVELINT_CLI_OUTPUT_CAUSES_H
#define WAVELINT_CLI_OUTPUT_CAUSES_H

#include <jansson.h>

#include "base/name_table.h"
#include "cli/output/tally.h"
#include "readers/includes.h"

enum {
    FEW_FINDINGS = 10,
    KEPT_PLACES = 4,
};

struct sighting {
    const char *file;
    const char *place; /* `0x376c`, `line 12` or `#3`; may be empty. */
    uint64_t count;
};

typedef VECTOR(struct sighting) sighting_list;

struct cause {
    json_t *example;          /* The most urgent finding. */
    const char *example_copy; /* A file that holds its very code again; may be NULL. */
    struct sighting example_at;
    struct severity_counts counts;
    uint64_t functions;
    name_list targets;
    sighting_list files;  /* Each with its first place. */
    sighting_list places; /* The first few. */
    sighting_list copies; /* Files that hold some of the same code again. */

    uint32_t order;
    uint64_t last_report;
    const char *last_function;
};

/* Zero all but the arena, which must outlive it. */
struct causes {
    struct arena *arena;
    VECTOR(struct cause *) list;
    json_t *first_findings; /* Up to FEW_FINDINGS. */
    uint64_t findings, reports;
    bool has_copies; /* Of one instruction, or of what one source line became. */
    struct name_table by_name, by_code;
};

/* `file` is the report's input, and must outlive the causes. Sets `repeats` for each diagnostic in
 * code that an earlier report has held, which is not counted again. */
void causes_add(struct causes *causes, const char *file, const json_t *report, bool *repeats);

/* Puts the most urgent first. */
void causes_rank(struct causes *causes);

/* Whether the findings are better read one by one, in the order of the input. */
static inline bool causes_are_few(const struct causes *causes)
{
    return causes->findings <= FEW_FINDINGS && !causes->has_copies;
}

/* As protocol/html/html.h takes them; NULL if memory ran out. */
json_t *causes_to_json(const struct causes *causes);

void causes_free(struct causes *causes);

static inline uint64_t count_all(struct severity_counts counts)
{
    return counts.errors + counts.warnings + counts.notes;
}

#endif
