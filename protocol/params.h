/* The parameters of `check`. A client sends them as JSON, and a `.json` file holds them so; the
 * command line and the language server fill them in directly. */
#ifndef WAVELINT_PROTOCOL_PARAMS_H
#define WAVELINT_PROTOCOL_PARAMS_H

#include "protocol/include_search.h"
#include "protocol/severities.h"

/* Zero stands for a parameter that is left out. Text must be UTF-8 if they are to be sent. */
struct check_params {
    const json_t *document; /* What they were read from, if anything. */
    /* The code: one of these, or else the document's stream. */
    struct span text, binary, code;
    bool is_mir;
    const char *name;
    struct span intent;
    const char *intent_name;
    const char *target;
    unsigned wave;
    bool cumode, tgsplit;
    name_list fallback_targets;
    bool has_fallback_targets; /* Even if they are none. */
    unsigned fallback_wave;
    struct launch launch, fallback_launch;
    enum convention_id convention, fallback_convention;
    name_list enable;
    bool strict;
    bool has_strict; /* Even if it is false. */
    bool listing;
    selector_choices severities;
    const assumption_list *assume;
    defsym_list defsyms; /* Of two with one name, the later counts. */
    struct include_search includes;
};

/* Each of these fills the whole of its last argument, which borrows from the others. It returns
 * NULL, or which parameter is wrong and why, in any bytes. What is wrong inside the code itself is
 * left for the reader, which can say where. */

/* `includes.self` is that member of `params`. */
const char *request_from_params(struct arena *arena, struct check_params *params,
                                struct check_request *request);

const char *params_from_json(struct arena *arena, const json_t *object,
                             struct check_params *params);

/* One after the other. */
const char *request_from_json(struct arena *arena, const json_t *object,
                              struct check_request *request);

/* NULL if memory ran out. */
json_t *params_to_json(const struct check_params *params);

#endif
