/* A SARIF 2.1.0 log of one run, written as the reports arrive. */
#ifndef WAVELINT_PROTOCOL_REPORTS_SARIF_H
#define WAVELINT_PROTOCOL_REPORTS_SARIF_H

#include <stdio.h>

#include "base/name_table.h"
#include "model/witness.h"
#include "protocol/reports/fingerprint.h"

struct sarif {
    FILE *stream;
    const char *root; /* The URI, ending in a slash, that others are relative to; may be NULL. */
    /* The URI of a file that a report names: `file:///…` or relative. NULL for standard input.
     * One name always gives the same pointer. */
    const char *(*uri_of)(void *self, const char *name);
    void *self;
    bool has_baseline;
    struct lds_coverage lds_accesses; /* Of the whole run; read by sarif_end. */

    /* Zero at first. */
    struct arena arena;
    struct name_table repeats; /* From a place's URI and a fingerprint to how many there were. */
    json_t *notifications;
    bool has_results, names_standard_input, lost_part;
};

struct sarif_finding {
    const char *input;
    const json_t *report, *diagnostic;
    const struct identity *identity;
    bool known; /* To the baseline. */
};

void sarif_begin(struct sarif *sarif);
void sarif_add(struct sarif *sarif, const struct sarif_finding *finding);

/* For a failure that no diagnostic tells of. */
void sarif_notify(struct sarif *sarif, const char *message);

/* Frees everything. False if memory ran out, so that the log lacks a part. */
bool sarif_end(struct sarif *sarif, bool successful, int exit_status);

#endif
