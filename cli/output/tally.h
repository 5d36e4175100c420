/* What a run of `check` has and has not checked: its progress line and its summary, both on
 * standard error. */
#ifndef WAVELINT_CLI_OUTPUT_TALLY_H
#define WAVELINT_CLI_OUTPUT_TALLY_H

#include <jansson.h>

#include "base/text.h"
#include "model/witness.h"

struct severity_counts {
    uint64_t errors, warnings, notes;
};

struct tally {
    uint64_t instructions, dropped_warnings;
    struct severity_counts found;
    struct lds_coverage lds_accesses;
    uint64_t files, incomplete;
    uint64_t excluded; /* Files, by the settings. */
    uint64_t code_objects, incomplete_code_objects;
    uint64_t empty_code_objects;
    const char *first_empty;        /* The name of the file that holds it. */
    uint64_t passed_over, unwanted; /* As in struct units. */
    uint64_t known, stale;          /* Findings that a baseline lists; entries that are fixed. */
    uint64_t hidden;                /* As in struct checked. */
    bool has_baseline, wrote_baseline;
    uint64_t repeats; /* Findings that are not counted, since their code was met before. */
    uint32_t causes;  /* 0 unless the findings were grouped. */
    bool compares;    /* `known` is then what both builds have. */
    struct severity_counts gained, lost;

    uint32_t file;            /* The latest, from 1. */
    uint32_t incomplete_file; /* Likewise. */
    uint64_t next_progress;   /* By guard_now. */
    bool progress_visible, was_long;
};

struct tally tally_start(uint32_t files);

/* Reports come in the order of their files, which count from 0. `report` may be NULL. */
void tally_add(struct tally *tally, uint32_t file, const char *name, bool is_code_object,
               const json_t *report);

/* Does nothing before a run has proved long, or without a terminal. */
void tally_show_progress(struct tally *tally);
void tally_hide_progress(struct tally *tally);

/* Whether the summary is due even when the output is for a program. */
bool tally_is_news(const struct tally *tally);

void count_severity(struct severity_counts *counts, const json_t *diagnostic);

/* `1 error`, `2 errors` */
const char *counted(struct arena *arena, uint64_t count, const char *noun);

const char *tally_text(struct arena *arena, const struct tally *tally);
void tally_print(struct arena *arena, const struct tally *tally);

#endif
