/* A program: the instructions of one input in layout order, cut into functions. Readers build
 * one; after program_finish it does not change. */
#ifndef WAVELINT_MODEL_PROGRAM_H
#define WAVELINT_MODEL_PROGRAM_H

#include "model/convention.h"
#include "model/launch.h"
#include "model/target.h"

enum ordering {
    ORDERING_NONE, /* A plain access, of which only the address space is stated. */
    ORDERING_MONOTONIC,
    ORDERING_ACQUIRE,
    ORDERING_RELEASE,
    ORDERING_ACQ_REL,
    ORDERING_SEQ_CST,
};

/* From narrow to wide: checks compare them. */
enum scope {
    SCOPE_SINGLETHREAD,
    SCOPE_WAVEFRONT,
    SCOPE_WORKGROUP,
    SCOPE_CLUSTER,
    SCOPE_AGENT,
    SCOPE_SYSTEM,
};

extern const char *const scope_names[SCOPE_SYSTEM + 1];

enum space {
    SPACE_GLOBAL = 1,
    SPACE_LDS = 2,
    SPACE_SCRATCH = 4,
};

/* What the author means a memory access or a fence to guarantee. */
struct intent {
    uint32_t insn;
    uint8_t ordering;
    uint8_t failure; /* A cmpxchg's ordering when it fails; otherwise ORDERING_NONE. */
    uint8_t scope;
    /* What a flat or buffer access may reach, or a fence orders; 0 when the input does not say. */
    uint8_t spaces;
    bool one_address_space;
};

enum function_kind {
    FUNCTION_SNIPPET,  /* Code under no function symbol. */
    FUNCTION_KERNEL,   /* Has a descriptor. */
    FUNCTION_SYMBOL,   /* A function symbol alone; program_finish decides what it is. */
    FUNCTION_CALLABLE, /* Follows the calling convention. */
};

struct function {
    const char *name; /* May be NULL. */
    enum function_kind kind;
    uint32_t first, end; /* Instructions. Execution starts at the first. */
    struct target target;
    const struct kernel *kernel; /* model/kernel.h; NULL where the input says nothing. */
    struct launch launch;        /* As the input's comments state it. */
    uint32_t section_end;        /* The address, if it is the last of its section; otherwise 0. */
    bool sized;                  /* The input states its size, as compilers do. */
    bool denied_entry; /* Its stated alignment, or PAL's metadata, shows that it is no entry. */
    bool adjoins_next; /* The next function follows in its section, after padding at most. */
    bool entered_at_start, entered_inside; /* By another function; noted for assembly only. */

    /* program_finish sets these. */
    bool described;      /* The input itself says that it is a kernel. */
    bool has_end;        /* It holds an s_endpgm. */
    bool has_call;       /* Noted only if `convention_guessed`. */
    bool waits_on_entry; /* For all that a caller may leave in flight. */
};

enum {
    /* A kernel whose arguments are preloaded is entered this far in, where the firmware can do so.
     * AMDGPUUsage, "Kernarg Preload". */
    PRELOAD_PROLOGUE_BYTES = 256,
    ENTRY_ALIGNMENT = 256, /* Of a kernel or a shader. */
};

enum reference_kind {
    REFERENCE_EXPORTED, /* A global label, which can be entered from outside. */
    REFERENCE_STORED,   /* Data or a literal holds its address. */
    REFERENCE_MEASURED, /* Data holds a distance to it, or to somewhere near. */
};

struct code_reference {
    uint32_t insn;
    enum reference_kind kind;
};

typedef VECTOR(struct code_reference) reference_list;

/* A block of a graph that the input states itself. It holds at least one instruction, if only a
 * T_PSEUDO one, and its successors stand in place of what its last instruction would say. */
struct stated_block {
    uint32_t first, end;
    uint32_t successors, successor_count; /* In program.stated_successors, as first instructions. */
    bool divergent;
};

struct program {
    struct arena *arena;
    bool names_banks; /* gfx1250's VGPRs have their whole numbers, as in MIR. */
    bool is_encoded;  /* It is machine code, in which no assembler will change anything. */
    VECTOR(struct insn) insns;
    VECTOR(struct operand) operands;
    VECTOR(struct function) functions;         /* In order; together they cover `insns`. */
    VECTOR(struct intent) intents;             /* In order. */
    VECTOR(struct stated_block) stated_blocks; /* In order; none, or covering `insns`. */
    VECTOR(uint32_t) stated_successors;
    enum convention_id convention;   /* Once finished, it is stated. */
    bool convention_guessed;         /* It is not LLVM's, and only the code says so. */
    bool holds_shaders;              /* Its entries are those of a graphics pipeline. */
    reference_list references;       /* In order, once finished. */
    reference_list stray_references; /* Those in data to functions with no jump to use them. */
    reference_list
        pointed_functions; /* Those to a function's start, which are not counted stray. */
};

/* Appends `insn` with its operand_count operands and returns the copy, which is valid until the
 * next call. Unwritten EXEC and VCC operands are given as pairs, whatever the wave size. */
struct insn *program_append(struct program *program, const struct insn *insn,
                            const struct operand *operands);

/* Where the next instruction's operands go, with room for MAX_OPERANDS. */
static inline struct operand *program_operand_room(struct program *program)
{
    VECTOR_RESERVE(program->arena, &program->operands, MAX_OPERANDS);
    return program->operands.items + program->operands.count;
}

/* Appends an instruction whose operands are in that room, and which has their traits. */
static inline struct insn *program_extend(struct program *program, const struct insn *insn)
{
    struct insn *copy = VECTOR_PUSH(program->arena, &program->insns);
    *copy = *insn;
    copy->operands = program->operands.count;
    program->operands.count += insn->operand_count;
    return copy;
}

/* A faster program_append, for an instruction that has the traits of its operands already. At least
 * USUAL_OPERANDS of them must be readable. */
static inline struct insn *program_repeat(struct program *program, const struct insn *insn,
                                          const struct operand *operands)
{
    struct operand *room = program_operand_room(program);
    memcpy(room, operands, USUAL_OPERANDS * sizeof *operands);
    for (unsigned i = USUAL_OPERANDS; i < insn->operand_count; i++)
        room[i] = operands[i];
    return program_extend(program, insn);
}

/* Gives the last instruction an intent. */
void program_set_intent(struct program *program, struct intent intent);

/* Settles what depends on whole functions: the convention, their kinds, and the width of lane
 * masks. */
void program_finish(struct program *program);

/* Notes that control can pass from one instruction to another, if that is in another function.
 * `from` may be NO_INSN. */
void program_note_entrance(struct program *program, uint32_t from, uint32_t to);

static inline const struct convention *program_convention(const struct program *program)
{
    return &conventions[program->convention ? program->convention : CONVENTION_LLVM];
}

/* It returns, or waits on entry; a call of it need not be followed. */
static inline bool function_obeys_convention(const struct function *function)
{
    return function->kind == FUNCTION_CALLABLE || function->waits_on_entry;
}

/* Whether what is in flight in the function also depends on the code of others. */
static inline bool function_is_shared(const struct function *function)
{
    return function->entered_inside ||
           (function->entered_at_start && function->kind != FUNCTION_CALLABLE);
}

static inline bool function_holds(const struct function *function, uint32_t insn)
{
    return insn >= function->first && insn < function->end;
}

/* NULL when the instruction has none. */
const struct intent *program_intent(const struct program *program, uint32_t insn);

/* The first instruction at or after the address; insns.count if there is none. */
uint32_t program_insn_from(const struct program *program, uint32_t address);

/* The first instruction at exactly that address, or NO_INSN. */
uint32_t program_insn_at(const struct program *program, uint32_t address);

const struct function *program_function_of(const struct program *program, uint32_t insn);
uint32_t program_function_index(const struct program *program, uint32_t insn);

/* Only for a program that has stated blocks. */
const struct stated_block *program_stated_block(const struct program *program, uint32_t insn);

/* The nth explicit input, constants and a tied result included; or NULL. */
const struct operand *program_source(const struct program *program, const struct insn *insn,
                                     unsigned nth);

/* Whether the code from `first` opens with the waits that compilers put at a function's entry. */
bool program_waits_for_all(const struct program *program, uint32_t first, uint32_t end);

/* Whether one of these instructions reads where LDS lies among flat addresses. */
bool program_names_lds_aperture(const struct program *program, uint32_t first, uint32_t end);

/* Whether an s_setpc goes through the calling convention's return address. */
bool program_is_return(const struct program *program, const struct insn *jump);

/* The first operand in that role, or NULL. */
const struct operand *program_operand(const struct program *program, const struct insn *insn,
                                      enum role role);

#define FOR_EACH_OPERAND(each, program, insn)                                                      \
    for (const struct operand *(each) = (program)->operands.items + (insn)->operands,              \
                              *each##_end = (each) + (insn)->operand_count;                        \
         (each) != each##_end; (each)++)

/* The first operand that writes, or else that reads, any of the registers; or NULL. */
static inline const struct operand *program_access(const struct program *program,
                                                   const struct insn *insn, bool written,
                                                   unsigned first, unsigned count)
{
    FOR_EACH_OPERAND(operand, program, insn)
        if ((written ? operand->written : operand->read) && operand_covers(*operand, first, count))
            return operand;
    return NULL;
}

#endif
