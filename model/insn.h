/* One instruction, as every reader yields it and every check sees it. Checks decide by traits,
 * op and operand roles, never by spelling. */
#ifndef WAVELINT_MODEL_INSN_H
#define WAVELINT_MODEL_INSN_H

#include "base/bits.h"
#include "base/text.h"
#include "model/modifiers.h"

/* One number space for all 32-bit registers, then for constants. */
enum reg {
    REG_SGPR = 0,
    REG_VCC = 106, /* Pairs have their high half at the next number. */
    REG_TTMP = 108,
    REG_M0 = 124,
    REG_EXEC = 126,
    REG_FLAT_SCRATCH = 128,
    REG_XNACK_MASK = 130,
    REG_TBA = 132,
    REG_TMA = 134,
    REG_SCALAR_END = 136, /* Registers below this are the scalar file. */
    REG_SCC = 136,
    REG_LDS_DIRECT = 137,
    REG_FLAT_SCRATCH_BASE = 138, /* src_flat_scratch_base_lo and _hi */
    REG_VGPR = 256,              /* 1,024 of them, for gfx1250's banks. */
    REG_AGPR = 1280,
    REG_END = 1536,

    /* Operands from here on have count 0. */
    REG_INLINE = 1552,  /* REG_INLINE + n is the integer n, from -16 to 64. */
    REG_LITERAL = 1620, /* insn.literal, sign-extended in a 64-bit operand. */
    REG_RELOCATED, /* The linker's. For a function here, insn.literal is its value, or ~address. */
    REG_OPAQUE,    /* Any other value: a float, a limit, a wide literal. */
    REG_HIGH_LITERAL, /* insn.literal with its top bit set, as an unsigned 64-bit operand has it. */
    REG_SHARED_BASE,  /* The flat address of LDS. */
    REG_NULL,         /* `null` and `off` */
};

enum role {
    ROLE_DST,      /* The result. Also read where it is tied: accumulators, DPP's old value. */
    ROLE_DST2,     /* A second result: v_swap's source, VOPD's Y result, a ray's origin. */
    ROLE_MASK_OUT, /* A compare's mask or a carry out, `null` and an unwritten vcc included. */
    ROLE_SRC0,     /* A of a matrix instruction. Both halves of a VOPD pair use the ROLE_SRCn. */
    ROLE_SRC1,     /* B; a lane select */
    ROLE_SRC2,     /* C; where C is tied, the read ROLE_DST stands for it. */
    ROLE_MASK_IN,  /* v_cndmask's mask, a carry in, v_div_fmas's vcc. */
    ROLE_INDEX,    /* The sparsity index of a matrix instruction. */
    ROLE_SCALE,
    ROLE_DATA,        /* What is stored or exported. Also written by a tied returning atomic. */
    ROLE_ADDRESS,     /* vaddr, each register of an NSA list; DS's addr */
    ROLE_BASE,        /* saddr, sbase */
    ROLE_DESCRIPTOR,  /* Buffer, image, sampler and tensor descriptors. */
    ROLE_OFFSET,      /* soffset */
    ROLE_LDS_ADDRESS, /* Of an asynchronous copy. */
    /* EXEC, VCC, M0 and SCC where no other role fits. Left out: MODE, FLAT_SCR, a VALU's read of
     * EXEC, and M0 for plain DS access from gfx9 on. */
    ROLE_IMPLICIT,
    ROLE_COUNT,
};

enum half {
    HALF_LOW = 1,
    HALF_HIGH = 2,
    HALF_BOTH = 3,
};

/* Which field of s_set_vgpr_msb picks a VGPR operand's bank. */
enum bank_field {
    BANK_SRC0,
    BANK_SRC1,
    BANK_SRC2,
    BANK_DST,
};

enum {
    POSITION_NONE = 15, /* Not written in the source; to a locator, the whole instruction. */
    MAX_OPERANDS = 24,
    USUAL_OPERANDS = 8, /* Few instructions have more. */
};

struct operand {
    unsigned first : 11; /* enum reg */
    unsigned count : 6;  /* Consecutive registers. */
    unsigned halves : 2; /* One half only for `.l`, `.h`, and the result of a D16 load. */
    unsigned read : 1;
    unsigned written : 1;
    unsigned role : 5;
    unsigned bank_field : 2;
    unsigned position : 4; /* Among the operands as written, from 0, through both VOPD halves. */
};

/* Traits. The first group says which unit executes the instruction: exactly one is set, or none
 * with T_PSEUDO. A load to LDS is not T_VALU, although LLVM marks it so. */
#define T_SALU BIT(0)
#define T_VALU BIT(1)
#define T_SMEM BIT(2)
#define T_BUFFER BIT(3)
#define T_IMAGE BIT(4)
#define T_FLAT BIT(5) /* Generic addresses only: `flat_*`. */
#define T_GLOBAL BIT(6)
#define T_SCRATCH BIT(7)
#define T_DS BIT(8)
#define T_EXPORT BIT(9)
#define T_LDS_DIRECT BIT(10) /* lds_direct_load, lds_param_load */
#define T_TENSOR BIT(11)
#define T_PSEUDO BIT(12) /* No machine instruction, so no wait state: a fence, for one. */
#define T_VMEM (T_BUFFER | T_IMAGE | T_FLAT | T_GLOBAL | T_SCRATCH)

#define T_SOPP BIT(13)
#define T_CONTROL BIT(14) /* Branches, jumps, calls, returns and ends. */
#define T_WAIT BIT(15)    /* Waits for memory counters; s_wait_alu does not. */

#define T_COMPARE BIT(16) /* v_cmp and v_cmpx, in any encoding. */
#define T_DPP BIT(17)
#define T_SDWA BIT(18)
#define T_VOPD BIT(19)
#define T_INTERP BIT(20) /* VINTRP, and VINTERP with its wait_exp field. */
#define T_TRANS BIT(21)
#define T_DOUBLE BIT(22) /* Runs in the double-precision pipe, as LLVM has it. */
#define T_DOT BIT(23)
#define T_MFMA BIT(24)   /* v_mfma and v_smfmac; not v_accvgpr_*. */
#define T_WMMA BIT(25)   /* v_wmma and v_swmmac */
#define T_SPARSE BIT(26) /* v_smfmac and v_swmmac */
#define T_DGEMM BIT(27)
#define T_XDL BIT(28) /* As gfx942 and gfx1250 class their matrix instructions. */
/* Writes part of a VGPR: SDWA dst_sel, op_sel for the result's high half (not on packed
 * instructions), FP8 byte select, FP4 conversion. */
#define T_PARTIAL_WRITE BIT(29)

#define T_LOAD BIT(30)   /* Reads memory. An atomic loads and stores. */
#define T_STORE BIT(31)  /* Writes memory, which a load to LDS does not count as. */
#define T_ATOMIC BIT(32) /* Read-modify-write. */
#define T_FP_ATOMIC BIT(33)
#define T_TO_LDS BIT(34)       /* Copies from memory to LDS. */
#define T_FROM_LDS BIT(35)     /* Copies from LDS to memory. */
#define T_ASYNC BIT(36)        /* Counts on asynccnt. */
#define T_SAMPLER BIT(37)      /* Uses the sampler path: samples, gathers, MSAA loads. */
#define T_POINT_SAMPLE BIT(38) /* May bypass it under FEATURE_POINT_SAMPLE_ACCEL. */
#define T_BVH BIT(39)
#define T_NSA BIT(40)
#define T_GDS BIT(41)
#define T_CACHE BIT(42)       /* Invalidates or writes back a cache; neither loads nor stores. */
#define T_UNCOUNTED BIT(43)   /* A memory instruction that no counter counts: a vector prefetch. */
#define T_DS_PAIR BIT(44)     /* Two addresses, in units of access_size... */
#define T_DS_STRIDE64 BIT(45) /* ...times 64. */
#define T_READS_F64 BIT(46)   /* VALU arithmetic, comparisons and conversions, but no matrix. */
#define T_LOW_PART_WRITE BIT(47) /* With T_PARTIAL_WRITE: the result keeps its place, at bit 0. */

/* Of the operands; program_append sets them. */
#define T_WRITES_VECTOR BIT(48)
#define T_WRITES_SCALAR BIT(49) /* Any of the scalar file, EXEC included. */
#define T_READS_SCALAR BIT(50)
#define T_WRITES_EXEC BIT(51)
#define T_READS_EXEC BIT(52)
#define T_WRITES_M0 BIT(53)
#define T_READS_LDS_DIRECT BIT(54)

enum op {
    OP_OTHER,
    OP_UNREAD,           /* Stands for something that a reader reported and could not read. */
    OP_FENCE,            /* T_PSEUDO, with an intent. */
    OP_DIVERGENT_BRANCH, /* T_PSEUDO: si_if, si_else, si_loop and their like. */
#define OP(name, pattern) OP_##name,
#include "model/ops.def"
#undef OP
    OP_COUNT,
};
_Static_assert(OP_OTHER == 0 && OP_COUNT <= 256, "an op is kept in a byte, whose default is 0");

/* Cache policy, with the bits of LLVM's `cpol` operand. */
enum policy {
    POLICY_GLC = 1,
    POLICY_SLC = 2,
    POLICY_DLC = 4,
    POLICY_SCC = 16,
    POLICY_SC0 = POLICY_GLC, /* gfx942 */
    POLICY_SC1 = POLICY_SCC,
    POLICY_SCOPE_SE = 1 << 3, /* gfx12, above three bits of temporal hint */
    POLICY_SCOPE_DEV = 2 << 3,
    POLICY_SCOPE_SYS = 3 << 3,
    POLICY_SCOPE = 3 << 3,
    POLICY_EXPORT_DONE = 32,   /* No cache policy: an export's `done`. */
    POLICY_SCALE_OFFSET = 128, /* gfx1250. LLVM has it in a higher bit. */
};

enum mark {
    MARK_LABEL = 1,              /* A label stands before it, or a branch by offset lands on it. */
    MARK_INTENT = 2,             /* The program has an intent for it. */
    MARK_PINNED = 4,             /* Code inserted before it would upset a numeric offset. */
    MARK_INDEXED = 8,            /* Its operands have been adjusted for an index in M0. */
    MARK_UNBOUNDED_SOURCES = 16, /* That index is unknown, so they may be any later register. */
    MARK_UNBOUNDED_RESULT = 32,
    MARK_SAME_ASM = 64,  /* It shares a compiler's ;;#ASMSTART block with the one before. */
    MARK_UNPROVEN = 128, /* Decoded from data: it is code only if a jump leads to it. */
};

/* Export targets, in `immediate`. */
enum {
    EXPORT_DEPTH = 8,
    EXPORT_POS_FIRST = 12,
    EXPORT_POS_LAST = 16,
    EXPORT_PRIMITIVE = 20,
    EXPORT_PARAM_FIRST = 32,
};

/* Other values of `immediate`. */
enum {
    MESSAGE_DEALLOC_VGPRS = 3, /* From gfx11 on. */
    SLEEP_FOREVER = 1 << 15,
};

/* The wait fields of T_LDS_DIRECT in `immediate`; where the target lacks one, it is all ones. */
enum {
    LDS_DIRECT_WAIT_VA_VDST = 15,
    LDS_DIRECT_WAIT_VM_VSRC = 16,
};

/* The broadcast fields of T_MFMA in `immediate`. MIR's are not read. */
enum {
    MFMA_CBSZ = 7,
    MFMA_ABID_SHIFT = 3,
};

/* Hardware registers, in the low bits of the `immediate` of s_getreg and s_setreg. */
enum hwreg {
    HWREG_MODE = 1,
    HWREG_STATUS = 2,
    HWREG_TRAPSTS = 3,
    HWREG_SH_MEM_BASES = 15,
    HWREG_STATE_PRIV = 4, /* gfx12, as are the rest. */
    HWREG_EXCP_FLAG_PRIV = 17,
    HWREG_EXCP_FLAG_USER = 18,
    HWREG_SCRATCH_BASE_LO = 20,
    HWREG_SCHED_MODE = 26,
    HWREG_IB_STS2 = 28,
    HWREG_XNACK_STATE_PRIV = 33,
    HWREG_XNACK_MASK = 34,
    HWREG_ID_MASK = 63,
};

#define NO_INSN UINT32_MAX

struct insn {
    uint64_t traits;
    uint32_t operands; /* Index of the first in program.operands. */
    union {
        /* The field that is no operand: the 16 bits of a wait, nop, hwreg, message or other SOPP; a
         * memory offset (offset0 | offset1 << 8 for T_DS_PAIR); an export target; wait_exp (7 for
         * VINTRP); the LDS_DIRECT_WAIT and MFMA fields. The constant of s_movk, s_addk, s_mulk,
         * s_cmpk and s_setreg_imm32 is instead a source operand, extended as the instruction does.
         */
        int32_t immediate;
        struct alu_modifiers modifiers; /* T_VALU, but for T_INTERP, T_MFMA and T_WMMA. */
    };
    union {
        uint32_t literal;
        uint32_t destination; /* Of a direct branch or call: an instruction, or NO_INSN. */
    };
    uint32_t address;  /* In bytes; never less than the previous instruction's. */
    uint16_t mnemonic; /* The same for all encodings and aliases of one instruction. */
    uint8_t op;
    uint8_t operand_count;
    uint8_t size; /* In bytes, as the assembler encodes it. */
    union {
        uint8_t passes;      /* T_MFMA: its passes. */
        uint8_t access_size; /* T_DS, T_TO_LDS, T_FROM_LDS: bytes per lane and address. */
    };
    uint8_t policy;
    uint8_t marks;
};

static inline bool reg_is_scalar(unsigned reg)
{
    return reg < REG_SCALAR_END;
}

static inline bool reg_is_vector(unsigned reg)
{
    return reg >= REG_VGPR && reg < REG_END;
}

static inline bool operand_covers(struct operand operand, unsigned first, unsigned count)
{
    return operand.first < first + count && first < (unsigned)operand.first + operand.count &&
           operand.count;
}

static inline bool operand_is_source(struct operand operand)
{
    return operand.role >= ROLE_SRC0 && operand.role <= ROLE_SRC2;
}

/* Whether it goes into the address of a memory access. */
static inline bool operand_addresses(struct operand operand)
{
    return operand.role == ROLE_ADDRESS || operand.role == ROLE_BASE ||
           operand.role == ROLE_DESCRIPTOR || operand.role == ROLE_OFFSET;
}

/* Whether the operand is a known integer, and which. */
static inline bool operand_constant(const struct insn *insn, struct operand operand, int32_t *value)
{
    if (operand.first < REG_END || operand.first > REG_LITERAL)
        return false;
    *value = operand.first == REG_LITERAL ? (int32_t)insn->literal : operand.first - REG_INLINE;
    return true;
}

/* Whether it has `modifiers`, and so no `immediate`. */
static inline bool insn_has_modifiers(const struct insn *insn)
{
    return (insn->traits & (T_VALU | T_INTERP | T_MFMA | T_WMMA)) == T_VALU;
}

/* A DS instruction that neither loads nor stores, such as a permute or a swizzle. */
static inline bool insn_is_ds_without_memory(const struct insn *insn)
{
    return (insn->traits & (T_DS | T_LOAD | T_STORE)) == T_DS;
}

/* Whether it may write a VGPR in lanes that EXEC turns off, MFMA and WMMA aside. */
static inline bool insn_may_ignore_exec(const struct insn *insn)
{
    if (!(insn->traits & T_VALU))
        return insn->op != OP_OTHER;
    return insn->op == OP_V_WRITELANE || insn->op == OP_V_PERMLANE ||
           insn->op == OP_V_PERMLANE_SWAP;
}

static inline bool insn_calls(const struct insn *insn)
{
    return insn->op == OP_S_CALL || insn->op == OP_S_SWAPPC;
}

/* llvm.trap, which does not come back. LLVM 22, AMDGPUUsage, "Trap Handler ABI". */
static inline bool insn_aborts(const struct insn *insn)
{
    return insn->op == OP_S_TRAP && insn->immediate == 2;
}

/* Of s_getreg and s_setreg: the hardware register, and the bits of it that are meant. */
static inline unsigned hwreg_id(const struct insn *insn)
{
    return (unsigned)insn->immediate & HWREG_ID_MASK;
}

static inline unsigned hwreg_offset(const struct insn *insn)
{
    return (unsigned)insn->immediate >> 6 & 31;
}

static inline uint32_t hwreg_mask(const struct insn *insn)
{
    unsigned width = ((unsigned)insn->immediate >> 11 & 31) + 1;
    return (uint32_t)((BIT(width) - 1) << hwreg_offset(insn));
}

/* Whether it indexes registers by M0, or sets up the mode in which others do. */
static inline bool op_indexes_registers(enum op op)
{
    switch (op) {
    case OP_S_SET_GPR_IDX_ON:
    case OP_S_SET_GPR_IDX_OFF:
    case OP_S_SET_GPR_IDX_IDX:
    case OP_S_SET_GPR_IDX_MODE:
    case OP_S_MOVRELS:
    case OP_S_MOVRELD:
    case OP_S_MOVRELSD:
    case OP_V_MOVRELS:
    case OP_V_MOVRELD:
    case OP_V_MOVRELSD:
        return true;
    default:
        return false;
    }
}

uint64_t traits_of_operands(const struct operand *operands, unsigned count);

/* `v4`, `s[2:3]`, `vcc`, `v9.h` */
const char *reg_name(struct arena *arena, unsigned first, unsigned count, unsigned halves);

#endif
