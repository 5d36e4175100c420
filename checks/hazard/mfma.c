/* Sources: AMD's manuals, CDNA1 Table 29, CDNA2 Table 26, CDNA3 Table 37 and CDNA4 Table 38;
 * LLVM 22, GCNHazardRecognizer.cpp, checkMAIHazards908, checkMAIHazards90A, checkMAIVALUHazards. */
#include "checks/hazard/mfma.h"

enum {
    LOAD_AFTER_DGEMM = 11 /* The manuals give no number for a load; this is LLVM's longest. */
};

/* The columns of `distances`, in its order. */
enum mfma_use {
    OVERLAP_BY_GENERAL, /* As C of an MFMA of that class, not exactly. */
    OVERLAP_BY_OTHER,
    SAME_ACCUMULATOR,
    INPUT,
    VALU_READ,
    OVERWRITE,
    MEMORY_READ,
    ACCUMULATOR_OVERWRITE,
    USE_COUNT,
};

static const struct {
    unsigned families;
    enum mfma_class class;
    uint8_t passes;
    uint8_t wait_states[USE_COUNT];
} distances[] = {
    /* clang-format off */
    /*                     overlap  same input read write memory C overwritten */
    {GFX908, GENERAL,  2, { 2,  2,   0,    4,    4,   1,    0,     0}},
    {GFX908, GENERAL,  8, { 2,  2,   0,    4,   10,   7,    0,     5}},
    {GFX908, GENERAL, 16, { 2,  2,   0,    4,   18,  15,    0,    13}},

    {GFX90A, GENERAL,  2, { 2,  3,   0,    5,    5,   5,    5,     1}},
    {GFX90A, GENERAL,  8, { 8,  9,   0,   11,   11,  11,   11,     7}},
    {GFX90A, GENERAL, 16, {16, 17,   0,   19,   19,  19,   19,    15}},

    {GFX942, GENERAL,  2, { 3,  3,   2,    5,    5,   5,    5,     1}},
    {GFX942, GENERAL,  4, { 5,  5,   0,    7,    7,   7,    7,     3}},
    {GFX942, GENERAL,  8, { 9,  9,   0,   11,   11,  11,   11,     7}},
    {GFX942, GENERAL, 16, {17, 17,   0,   19,   19,  19,   19,    15}},

    {GFX950, GENERAL,  2, { 4,  3,   2,    5,    5,   5,    5,     1}},
    {GFX950, GENERAL,  4, { 6,  6,   0,    8,    8,   8,    8,     3}},
    {GFX950, GENERAL,  8, {10, 10,   0,   12,   12,  12,   12,     7}},
    {GFX950, GENERAL, 16, {18, 18,   0,   20,   20,  20,   20,    15}},

    {GFX942, SINGLE,   2, { 2,  2,   2,    4,    4,   4,    4,     0}},
    {GFX942, SINGLE,   8, { 8,  8,   0,   10,   10,  10,   10,     0}},
    {GFX942, SINGLE,  16, {16, 16,   0,   18,   18,  18,   18,     0}},

    {GFX950, SINGLE,   2, { 0,  2,   2,    4,    4,   4,    4,     0}},
    {GFX950, SINGLE,   8, { 0,  8,   0,   10,   10,  10,   10,     0}},
    {GFX950, SINGLE,  16, { 0, 16,   0,   18,   18,  18,   18,     0}},

    {GFX90A_UP, DOUBLE,  4, {0,  4,  4,    6,    6,   6,    9,     0}},
    {GFX90A_UP, DOUBLE,  8, {0,  9,  0,   11,   11,  11,   18,     0}},
    {GFX950,    DOUBLE, 16, {0, 17,  0,   19,   19,  19,   18,     0}},
    /* The same opcode, as gfx9-4-generic counts its passes. */
    {GFX950,    DOUBLE,  8, {0, 17,  0,   19,   19,  19,   18,     0}},
    /* clang-format on */
};

enum mfma_class mfma_class_of(const struct target *target, const struct insn *insn)
{
    if (insn->traits & T_DGEMM)
        return DOUBLE;
    return target_in(target, GFX942_UP) && !(insn->traits & T_XDL) ? SINGLE : GENERAL;
}

static unsigned distance(const struct hazard_pair *pair, enum mfma_use use)
{
    const struct target *target = pair->analysis->target;
    enum mfma_class class = mfma_class_of(target, pair->first);
    /* A generic processor fits several rows, and its code must run on each. */
    unsigned longest = 0;
    bool known = false;
    for (size_t i = 0; i < COUNT_OF(distances); i++) {
        if (distances[i].passes == pair->first->passes && distances[i].class == class &&
            target_in(target, distances[i].families)) {
            longest = max_unsigned(longest, distances[i].wait_states[use]);
            known = true;
        }
    }
    return known ? longest : LONGEST_MFMA_DISTANCE;
}

static bool takes_whole_result(const struct hazard_pair *pair)
{
    const struct operand *result = program_operand(pair->analysis->program, pair->first, ROLE_DST);
    return result->first == pair->operand.first && result->count == pair->operand.count;
}

unsigned mfma_input_distance(const struct hazard_pair *pair)
{
    return distance(pair, INPUT);
}

static unsigned unforwarded_distance(const struct hazard_pair *pair)
{
    bool general = mfma_class_of(pair->analysis->target, pair->second) == GENERAL;
    return distance(pair, general ? OVERLAP_BY_GENERAL : OVERLAP_BY_OTHER);
}

unsigned mfma_overlapped_accumulator_distance(const struct hazard_pair *pair)
{
    return takes_whole_result(pair) ? 0 : unforwarded_distance(pair);
}

/* By the manuals. An XDL MFMA takes the result of an f32 one as it does that of its own class. */
static bool forwards(const struct hazard_pair *pair)
{
    const struct target *target = pair->analysis->target;
    enum mfma_class reader = mfma_class_of(target, pair->second);
    return pair->first->passes == pair->second->passes &&
           (reader == GENERAL || reader == mfma_class_of(target, pair->first));
}

unsigned mfma_mixed_accumulator_distance(const struct hazard_pair *pair)
{
    return takes_whole_result(pair) && !forwards(pair) ? unforwarded_distance(pair) : 0;
}

unsigned mfma_other_opcode_distance(const struct hazard_pair *pair)
{
    bool alike = !((pair->first->traits ^ pair->second->traits) & T_XDL) && forwards(pair);
    return takes_whole_result(pair) && alike && pair->first->mnemonic != pair->second->mnemonic
               ? unforwarded_distance(pair)
               : 0;
}

unsigned mfma_same_accumulator_distance(const struct hazard_pair *pair)
{
    return takes_whole_result(pair) ? distance(pair, SAME_ACCUMULATOR) : 0;
}

unsigned mfma_read_distance(const struct hazard_pair *pair)
{
    return distance(pair, VALU_READ);
}

unsigned mfma_overwrite_distance(const struct hazard_pair *pair)
{
    unsigned states = distance(pair, OVERWRITE);
    return pair->first->traits & T_DGEMM && !(pair->second->traits & T_VALU)
               ? min_unsigned(states, LOAD_AFTER_DGEMM)
               : states;
}

unsigned mfma_memory_distance(const struct hazard_pair *pair)
{
    return distance(pair, MEMORY_READ);
}

unsigned mfma_accumulator_overwrite_distance(const struct hazard_pair *pair)
{
    return distance(pair, ACCUMULATOR_OVERWRITE);
}

/* But for the shortest MFMAs, the CDNA2 manual has the same numbers for C as for the result. */
unsigned mfma_long_accumulator_overwrite_distance(const struct hazard_pair *pair)
{
    return pair->first->passes > 2 ? distance(pair, OVERWRITE) : 0;
}
