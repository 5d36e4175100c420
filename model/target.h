/* Processors, and the settings that together with one make a target. */
#ifndef WAVELINT_MODEL_TARGET_H
#define WAVELINT_MODEL_TARGET_H

#include "base/text.h"

/* Processors that obey the same rules. Tables of hardware facts name their targets with these. */
enum family {
    GFX6 = 1 << 0,
    GFX7 = 1 << 1,
    GFX8 = 1 << 2,
    GFX900 = 1 << 3, /* gfx9 without matrix cores */
    GFX908 = 1 << 4,
    GFX90A = 1 << 5,
    GFX942 = 1 << 6,
    GFX950 = 1 << 7,
    GFX101 = 1 << 8, /* gfx1010 to gfx1013, and so on below */
    GFX103 = 1 << 9,
    GFX110 = 1 << 10,
    GFX115 = 1 << 11,
    GFX120 = 1 << 12,
    GFX125 = 1 << 13,

    GFX942_UP = GFX942 | GFX950,
    GFX90A_UP = GFX90A | GFX942_UP,
    GFX9 = GFX900 | GFX908 | GFX90A_UP,
    GFX6_TO_9 = GFX6 | GFX7 | GFX8 | GFX9,
    GFX10 = GFX101 | GFX103,
    GFX11 = GFX110 | GFX115,
    GFX12 = GFX120 | GFX125,
    GFX10_UP = GFX10 | GFX11 | GFX12,
    GFX_ALL = GFX6_TO_9 | GFX10_UP,
};

/* What differs within a family. */
enum feature {
    FEATURE_XNACK = 1 << 0,
    FEATURE_SRAMECC = 1 << 1,
    FEATURE_POINT_SAMPLE_ACCEL = 1 << 2,
    FEATURE_SETREG_CLOBBERS_BANKS = 1 << 3,
    FEATURE_SLOW_WMMA = 1 << 4,
    FEATURE_16_LDS_BANKS = 1 << 5,
    FEATURE_NEEDS_16_SGPRS = 1 << 6,
    FEATURE_ONE_SCOPE_CLAUSES = 1 << 7,
};

struct processor {
    const char *name;
    uint16_t families; /* More than one only for a generic processor. */
    uint16_t features;
    uint8_t major, minor, stepping;
    uint8_t elf_machine;     /* EF_AMDGPU_MACH */
    uint8_t instruction_set; /* Processors with the same instructions share a number. */
    const char *llvm_name;   /* Its own, or a relative's if the decoder's LLVM does not know it. */
};

/* Generated. */
extern const struct processor processors[];
extern const unsigned processor_count;

enum setting {
    SETTING_ANY, /* The code must run either way. */
    SETTING_OFF, /* Also where the processor lacks the feature. */
    SETTING_ON,
};

struct target {
    const struct processor *processor;
    enum setting xnack, sramecc;
    uint8_t wave; /* 32 or 64 */
    bool tgsplit, cumode;
};

/* Reads `gfx942:sramecc+:xnack-`, with or without a leading triple, or a name such as `fiji`.
 * The wave size is the processor's default. Returns NULL, or why the id is refused. */
const char *target_parse(struct arena *arena, struct span id, struct target *target);

/* The refusal of a processor that may exist, but is not in the table. */
const char *unknown_processor(struct arena *arena, const char *description);

/* Whether it is like `amdgpu9.42-amd-amdhsa`, which serves as a target id. */
bool triple_names_processor(struct span triple);

/* Returns NULL, or why the processor cannot run that wave size. */
const char *target_set_wave(struct arena *arena, struct target *target, unsigned wave);

/* Sets the wave size if the processor has it. 0 changes nothing. */
void target_prefer_wave(struct arena *arena, struct target *target, unsigned wave);

/* Returns NULL, or why the processor cannot run that way. Before gfx10, `cumode` has no effect. */
const char *target_set_modes(struct arena *arena, struct target *target, bool tgsplit, bool cumode);

/* The canonical target id. */
const char *target_name(struct arena *arena, const struct target *target);

/* A set of families for people: `gfx8, gfx9`. */
const char *families_name(struct arena *arena, unsigned families);

static inline bool target_in(const struct target *target, unsigned families)
{
    return target->processor->families & families;
}

/* Whether its processor has all the features of `needs`, and none of `lacks`. */
static inline bool target_has(const struct target *target, unsigned needs, unsigned lacks)
{
    return (target->processor->features & (needs | lacks)) == needs;
}

#endif
