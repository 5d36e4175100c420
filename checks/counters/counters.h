/* The hardware's dependency counters: what counts on them, and the instructions that wait. */
#ifndef WAVELINT_CHECKS_COUNTERS_COUNTERS_H
#define WAVELINT_CHECKS_COUNTERS_COUNTERS_H

#include "checks/analysis.h"

/* Named as on gfx12. */
enum counter {
    COUNTER_LOAD, /* vmcnt */
    COUNTER_EXP,
    COUNTER_DS,    /* lgkmcnt */
    COUNTER_STORE, /* vscnt */
    COUNTER_SAMPLE,
    COUNTER_BVH,
    COUNTER_KM,
    COUNTER_X,
    COUNTER_ASYNC,
    COUNTER_TENSOR,
    /* From here on, fields of s_waitcnt_depctr. */
    COUNTER_VA_VDST,
    COUNTER_VM_VSRC,
    COUNTER_COUNT,
    COUNTER_FIRST_DEPCTR = COUNTER_VA_VDST,
};
_Static_assert(COUNTER_COUNT - COUNTER_FIRST_DEPCTR == 2 && COUNTER_VM_VSRC >= COUNTER_FIRST_DEPCTR,
               "a memory counter belongs before the fields of s_waitcnt_depctr");

/* A class of operations on one counter. Those of an ordered queue finish in the order of issue;
 * nothing orders one queue against another. */
enum queue {
    QUEUE_VMEM, /* Loads; before gfx10, all vector memory. */
    QUEUE_STORE,
    QUEUE_SAMPLE,
    QUEUE_BVH,
    QUEUE_FLAT_VMEM, /* Before gfx10, the two counts of a flat access. */
    QUEUE_FLAT_LDS,
    QUEUE_LDS,
    QUEUE_GDS,
    QUEUE_SMEM,
    QUEUE_MESSAGE,
    QUEUE_REPLY,   /* Of a message that returns a value. */
    QUEUE_BARRIER, /* The SCC result of a barrier operation. */
    QUEUE_LDS_DIRECT,
    QUEUE_ASYNC_LOAD,
    QUEUE_ASYNC_STORE,
    QUEUE_TENSOR,
    /* From here on, an operation holds its sources and not its result. */
    QUEUE_EXPORT,
    QUEUE_EXPORT_POS,
    QUEUE_EXPORT_PRIM,
    QUEUE_EXPORT_OTHER, /* Parameters before gfx11, then dual-source blending. */
    QUEUE_GDS_DATA,
    QUEUE_STORE_DATA,
    QUEUE_VMEM_REPLAY,
    QUEUE_SMEM_REPLAY,
    /* Expert scheduling mode. */
    QUEUE_VMEM_SOURCE,
    QUEUE_FLAT_SOURCE,
    QUEUE_LDS_SOURCE,
    QUEUE_VALU,
    QUEUE_VALU_DOUBLE,
    QUEUE_VALU_TRANS,
    QUEUE_VALU_XDL,
    QUEUE_COUNT,
    QUEUE_NONE = QUEUE_COUNT,
    QUEUE_FIRST_SOURCE = QUEUE_EXPORT,
};

#define RESULT_QUEUES (BIT(QUEUE_FIRST_SOURCE) - 1)
#define FLAT_QUEUES (BIT(QUEUE_FLAT_VMEM) | BIT(QUEUE_FLAT_LDS))
#define LDS_QUEUES (BIT(QUEUE_LDS) | BIT(QUEUE_FLAT_LDS))
#define EXPORT_QUEUES                                                                              \
    (BIT(QUEUE_EXPORT) | BIT(QUEUE_EXPORT_POS) | BIT(QUEUE_EXPORT_PRIM) | BIT(QUEUE_EXPORT_OTHER))
#define REPLAY_QUEUES (BIT(QUEUE_VMEM_REPLAY) | BIT(QUEUE_SMEM_REPLAY))
#define EXPERT_MEMORY_QUEUES                                                                       \
    (BIT(QUEUE_VMEM_SOURCE) | BIT(QUEUE_FLAT_SOURCE) | BIT(QUEUE_LDS_SOURCE))
#define EXPERT_VALU_QUEUES                                                                         \
    (BIT(QUEUE_VALU) | BIT(QUEUE_VALU_DOUBLE) | BIT(QUEUE_VALU_TRANS) | BIT(QUEUE_VALU_XDL))
#define EXPERT_QUEUES (EXPERT_MEMORY_QUEUES | EXPERT_VALU_QUEUES)
#define ALL_QUEUES (BIT(QUEUE_COUNT) - 1)

_Static_assert((ALL_QUEUES & ~RESULT_QUEUES) ==
                   (EXPORT_QUEUES | BIT(QUEUE_GDS_DATA) | BIT(QUEUE_STORE_DATA) | REPLAY_QUEUES |
                    EXPERT_QUEUES),
               "a queue that holds results belongs before QUEUE_FIRST_SOURCE");

enum {
    NO_WAIT = 255
};

/* For each counter, the value waited for, or NO_WAIT. */
struct wait {
    uint8_t count[COUNTER_COUNT];
};

/* A target's counters. */
struct counters {
    unsigned families;
    uint8_t capacity[COUNTER_COUNT];     /* 0 where the target has no such counter. */
    uint8_t depth[COUNTER_COUNT];        /* So many younger operations show that one is over. */
    uint8_t counter_of[QUEUE_COUNT + 1]; /* enum counter */
};

/* The fields of s_waitcnt_depctr, as masks. */
enum depctr {
    DEPCTR_SA_SDST = 0x0001,
    DEPCTR_VA_VCC = 0x0002,
    DEPCTR_VM_VSRC = 0x001c,
    DEPCTR_VA_SSRC = 0x0100,
    DEPCTR_VA_SDST = 0x0e00,
    DEPCTR_VA_VDST = 0xf000,
    DEPCTR_FIELDS = DEPCTR_SA_SDST | DEPCTR_VA_VCC | DEPCTR_VM_VSRC | DEPCTR_VA_SSRC |
                    DEPCTR_VA_SDST | DEPCTR_VA_VDST,
    DEPCTR_ALL = 0xffff,
};

struct counters counters_of(const struct target *target);
const char *counter_name(const struct counters *counters, enum counter counter);

bool queue_is_ordered(enum queue queue);

/* For people, in the plural: `LDS accesses`. */
const char *queue_name(enum queue queue);

/* That of an export to the target in its `immediate`. */
enum queue export_queue(int32_t target);

/* The queues that an instruction joins, as bits; those of expert mode aside. */
uint64_t queues_joined(const struct counters *counters, const struct program *program,
                       uint32_t index);

struct wait wait_for_nothing(void);

/* Makes `wait` at least that strong. */
static inline void wait_require(struct wait *wait, enum counter counter, unsigned count)
{
    wait->count[counter] = (uint8_t)min_unsigned(wait->count[counter], count);
}

/* Instructions with none of these traits wait for nothing. */
#define T_MAY_WAIT (T_WAIT | T_SOPP | T_INTERP | T_LDS_DIRECT)

/* What the instruction waits for before it executes; false when that is nothing. */
bool wait_of(const struct counters *counters, const struct program *program,
             const struct insn *insn, struct wait *wait);

/* Adds the fix that makes `wait` hold before instruction `index`, by tightening the waits that
 * stand just before it where it can. */
void wait_fix(const struct analysis *analysis, struct finding *finding, uint32_t index,
              struct wait wait);

/* For a fix that holds a wait before the finding's instruction, and is not made by wait_fix. */
void finding_waits(const struct analysis *analysis, struct finding *finding, struct wait wait);

/* Like wait_fix, for s_waitcnt_depctr; `encoding` has all ones in the fields that need no wait. */
void depctr_fix(const struct analysis *analysis, struct finding *finding, uint32_t index,
                unsigned encoding);

/* The instructions for a wait, separated by newlines. */
const char *wait_spelling(struct arena *arena, const struct counters *counters, struct wait wait);

#endif
