/* A regular hazard is a table row: after a `first` instruction, a `second` one that shares a
 * register with it is unsafe until `distance` has passed on `clock`, or an event clears it. */
#ifndef WAVELINT_CHECKS_HAZARD_TABLE_H
#define WAVELINT_CHECKS_HAZARD_TABLE_H

#include "checks/counters/counters.h"

enum access {
    READS = 1,
    WRITES = 2,
    TOUCHES = READS | WRITES,
};

/* Register ranges, as the two fields `low` and `end` of an operand filter. */
#define SCALARS .low = REG_SGPR, .end = REG_SCALAR_END
#define ALL_REGISTERS .low = REG_SGPR, .end = REG_END
#define VECTORS .low = REG_VGPR, .end = REG_END
#define VGPRS .low = REG_VGPR, .end = REG_AGPR
#define AGPRS .low = REG_AGPR, .end = REG_END
#define EXEC .low = REG_EXEC, .end = REG_EXEC + 2
#define VCC .low = REG_VCC, .end = REG_VCC + 2
#define M0 .low = REG_M0, .end = REG_M0 + 1

_Static_assert(ROLE_COUNT <= 32, "a set of roles is 32 bits");
#define AS(role) (1U << ROLE_##role)
#define AS_MATRIX_INPUT (AS(SRC0) | AS(SRC1) | AS(INDEX) | AS(SCALE))
#define AS_ACCUMULATOR (AS(SRC2) | AS(DST))

/* Some of an instruction's operands; none if `access` is 0. */
struct operand_filter {
    uint8_t access;
    uint16_t low, end;
    uint32_t roles; /* 0 for any. */
};

/* A kind of instruction. Fields left at zero do not restrict it. */
struct insn_filter {
    uint64_t any, all, none; /* Traits. */
    uint8_t ops[6];          /* Up to the first OP_OTHER. With `any`, either will do. */
    struct operand_filter operands;
    bool (*also)(const struct analysis *analysis, const struct insn *insn);
};

enum clock {
    CLOCK_WAIT_STATES,
    CLOCK_STOPPED, /* Distance clears nothing. */
    CLOCK_VALU,
    CLOCK_TRANS,
    CLOCK_OTHER_VALU,
    CLOCK_SGPR_WRITES,
    CLOCK_XDL_WMMA,
    CLOCK_COUNT,
};

enum clearing_event {
    EVENT_VALU = 1 << 0,
    EVENT_REAL_VALU = 1 << 1, /* Not v_nop. */
    EVENT_VALU_MASK = 1 << 2, /* A VALU with a mask or carry result, or that writes EXEC. */
    EVENT_VMEM = 1 << 3,
    EVENT_DS = 1 << 4,
    EVENT_EXPORT = 1 << 5,
    EVENT_PLAIN_SALU = 1 << 6, /* Not SOPP, a wait, s_version or s_setvskip. */
    EVENT_HIGH_PRIORITY = 1 << 7,
    /* Waits, which take effect before their instruction does. */
    EVENT_COUNTER_WAIT = 1 << 8,
    EVENT_WAITCNT_ZERO = 1 << 9, /* All of s_waitcnt's fields. */
    EVENT_LGKMCNT_ZERO = 1 << 10,
    EVENT_VSCNT_ZERO = 1 << 11,
    EVENT_SA_SDST_ZERO = 1 << 12,
    EVENT_SDST_ZERO = 1 << 13, /* sa_sdst and va_sdst in one wait. */
    EVENT_VA_VDST_ZERO = 1 << 14,
    EVENT_VM_VSRC_ZERO = 1 << 15,
    EVENT_DEPCTR_ZERO = 1 << 16, /* Every field. */
    EVENT_IDLE = 1 << 17,
    EVENT_LOADCNT_ZERO = 1 << 24,
    EVENT_SAMPLECNT_ZERO = 1 << 25,
    EVENT_BVHCNT_ZERO = 1 << 26,

    EVENT_WAITS = EVENT_IDLE | EVENT_LOADCNT_ZERO | EVENT_SAMPLECNT_ZERO | EVENT_BVHCNT_ZERO |
                  EVENT_COUNTER_WAIT | EVENT_WAITCNT_ZERO | EVENT_LGKMCNT_ZERO | EVENT_VSCNT_ZERO |
                  EVENT_SA_SDST_ZERO | EVENT_SDST_ZERO | EVENT_VA_VDST_ZERO | EVENT_VM_VSRC_ZERO |
                  EVENT_DEPCTR_ZERO,
    EVENT_DRAIN = EVENT_VMEM | EVENT_DS | EVENT_EXPORT,
};

enum remedy {
    REMEDY_S_NOP,
    REMEDY_V_NOP,
    REMEDY_REAL_VALU,
    REMEDY_PLAIN_SALU,
    REMEDY_VSCNT,
    REMEDY_PRIORITY,
    REMEDY_REWRITE_VCC,
    REMEDY_SA_SDST,
    REMEDY_SDST,
    REMEDY_VA_VDST,
    REMEDY_VM_VSRC,
    REMEDY_DEPCTR_ZERO,
    REMEDY_IDLE,
    REMEDY_LONE_VMEM,
    REMEDY_OWN_VA_VDST, /* The wait field of an LDS direct load. */
};

/* A first and a second instruction that fit a row. */
struct hazard_pair {
    const struct analysis *analysis;
    const struct hazard *hazard;
    const struct insn *first, *second;
    uint32_t first_index, second_index;
    struct operand operand; /* The second's. */
    unsigned reg, reg_count;
    unsigned age, aux_age; /* On `clock` and `aux_clock`; the latter is exact up to 2. */
    unsigned elapsed;      /* Like `age`, with the time that MFMAs in between must wait. */
    const char *disputed;  /* Like a rule's, for this pair alone. */
    const char *note;      /* Like a row's. */
    bool in_doubt;         /* It is only a warning, and the note says why. */
};

struct hazard {
    struct rule rule;    /* Without an id, the row adds to the rule above it. */
    const char *message; /* Follows the register's name if it starts with a blank. */
    struct insn_filter first, second;
    /* One of these must come between the two, or with `unless_between` must not. If it names
     * operands, one must share a register with them; `unless_between` then spares the shared
     * registers alone. */
    struct insn_filter between;
    unsigned (*distance_of)(const struct hazard_pair *pair);
    void (*weigh)(struct hazard_pair *pair); /* May dispute, doubt or explain a short pair. */
    const char *disputed;                    /* Like a rule's, for this row alone. */
    const char *note;                        /* For each of the row's findings. */
    unsigned only_on;                        /* Some of the rule's families; 0 for all. */
    uint32_t cleared_by;                     /* enum event */
    bool unless_between;
    uint8_t clock, aux_clock;
    uint8_t distance; /* The longest, if `distance_of` is given. */
    uint8_t remedy;
    bool from_entry; /* A kernel's start counts as a first instruction. */
    bool by_opcode;  /* `distance_of` compares the two mnemonics. */
    bool superseded; /* A later first instruction takes over the registers that it shares. */
};

struct hazard_table {
    const struct hazard *rows;
    size_t count;
};

extern const struct hazard_table gcn_hazards, cdna_hazards, gcn_margins, matrix_hazards,
    rdna_hazards, rdna_sequences, gfx1250_hazards, coexecution_hazards;

static inline bool has_between(const struct hazard *hazard)
{
    return hazard->between.any || hazard->between.ops[0];
}

static inline bool names_mode(const struct analysis *analysis, const struct insn *insn)
{
    (void)analysis;
    return hwreg_id(insn) == HWREG_MODE;
}

static inline unsigned if_same_hwreg(const struct hazard_pair *pair)
{
    return hwreg_id(pair->first) == hwreg_id(pair->second) ? pair->hazard->distance : 0;
}

/* The weakest vdst wait with which an LDS direct load cannot overtake the first instruction. */
unsigned safe_va_vdst(const struct hazard_pair *pair);

/* Tells apart the XDL WMMAs that need different distances; from 0 to 7. */
unsigned wmma_class(const struct program *program, const struct insn *insn);

#define VALUS(count) .clock = CLOCK_VALU, .distance = (count), .remedy = REMEDY_V_NOP

#define SETREG_OPS .ops = {OP_S_SETREG, OP_S_SETREG_IMM32}

/* For a hazard that only these events clear. */
#define UNTIL(events) .clock = CLOCK_STOPPED, .distance = 1, .cleared_by = (events)

#define RECOGNIZER(function) "LLVM 22, GCNHazardRecognizer.cpp, " function
#define CDNA5(section) "AMD's CDNA5 manual, " section
#define LATER_RECOGNIZER(function) "LLVM after release 22, GCNHazardRecognizer.cpp, " function

static inline bool operand_matches(struct operand_filter filter, struct operand operand)
{
    return ((filter.access & READS && operand.read) ||
            (filter.access & WRITES && operand.written)) &&
           operand_covers(operand, filter.low, (unsigned)filter.end - filter.low) &&
           (!filter.roles || filter.roles >> operand.role & 1);
}

#endif
