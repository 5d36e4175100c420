/* Small sets of numbers, each stored once, so that a value can name one by its index. */
#ifndef WAVELINT_MODEL_FLOW_CHOICES_H
#define WAVELINT_MODEL_FLOW_CHOICES_H

#include "model/program.h"

enum {
    MAX_CHOICES = 64,
    CHOICE_BUCKETS = 1024,
};

#define NO_CHOICE UINT32_MAX

struct choice {
    uint32_t count;
    uint32_t items[MAX_CHOICES]; /* Ascending. */
};

struct stored_choice {
    struct choice choice;
    uint32_t previous; /* In its bucket, plus 1. */
};

struct choices {
    struct arena *arena;
    VECTOR(struct stored_choice) list;
    uint32_t buckets[CHOICE_BUCKETS]; /* The latest in each, plus 1. */
};

/* False if there is no room. */
bool choice_add(struct choice *choice, uint32_t number);

/* The index of the set, or NO_CHOICE when too many are stored. */
uint32_t choices_store(struct choices *choices, const struct choice *choice);

#endif
