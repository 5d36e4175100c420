/* The words that a run takes from outside: arguments, work-group ids and memory. */
#ifndef WAVELINT_CHECKS_RACE_RUN_INPUTS_H
#define WAVELINT_CHECKS_RACE_RUN_INPUTS_H

#include "base/name_table.h"
#include "checks/race/run/group.h"

/* An input's key is its address. These are the high halves of made-up ones. */
enum input_space {
    INPUTS_KERNARG = 0x10,
    INPUTS_DISPATCH,
    INPUTS_QUEUE,
    INPUTS_BUFFERS = 0x100, /* One for each pointer argument. */
    INPUTS_GROUP_ID = 1 << 28,
    INPUTS_ROWS,  /* Stands for the ids in y and z, where they are taken not to matter. */
    INPUTS_GUESS, /* Whether a branch on unknown data, or a test of floats, goes the unusual way. */
    INPUTS_REGISTER, /* What a snippet finds in an SGPR. */
    INPUTS_LDS,      /* Plus the number of barriers passed. */
};

enum run_input_kind {
    INPUT_FIXED,    /* The launch decides it. */
    INPUT_ARGUMENT, /* The same for all waves. */
    INPUT_DATA,     /* Others may have made it, by rules that the kernel does not show. */
};

enum input_use {
    USE_BRANCH = 1,
    USE_MASK = 2,
    USE_ADDRESS = 4, /* In LDS. */
    USE_OTHER = 8,
    USE_LAYOUT = 16, /* The address of a write, so that it decides where data lies. */
};

struct run_input {
    uint64_t key;
    uint32_t number;
    uint32_t usual, most;
    enum run_input_kind kind;
    bool is_pointer; /* Either half of one, if the metadata is right. */
    bool is_lds_pointer;
    uint8_t uses;   /* In any run so far. */
    uint32_t seen;  /* The last run that depended on it, from 1. */
    uint32_t place; /* In a reliance, if it is there. */
};

struct inputs {
    struct arena *arena;
    const struct kernel *kernel; /* May be NULL. */
    const struct group *group;
    /* What a snippet finds in SGPRs then counts as arguments, and those of 64 bits are small. */
    bool for_barriers;
    struct name_table by_key;
    VECTOR(struct run_input *) list;
};

/* The inputs that a run does not leave at their usual values. */
struct input_choice {
    const struct run_input *input;
    uint32_t value;
    const struct input_choice *earlier; /* Which this one overrides. */
};

static inline uint64_t input_key(uint32_t space, uint32_t offset)
{
    return (uint64_t)space << 32 | offset;
}

/* Whether it only chooses what is read, as the radius of a stencil does. Any value makes sense. */
static inline bool input_is_selector(const struct run_input *input)
{
    return input->kind == INPUT_ARGUMENT &&
           (input->uses & (USE_ADDRESS | USE_LAYOUT)) == USE_ADDRESS;
}

/* `key` is a multiple of 4. */
struct run_input *input_at(struct inputs *inputs, uint64_t key);

uint32_t input_value(const struct run_input *input, const struct input_choice *choices);

/* The name of an argument, or of memory, for which the metadata has none. */
const char *input_address(struct arena *arena, const struct run_input *input);

const char *input_name(struct arena *arena, const struct inputs *inputs,
                       const struct run_input *input);

#endif
