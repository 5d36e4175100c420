/* SGPRs that a VALU has read, on gfx11 and gfx12.0. The read arms a register; a write to an armed
 * register is then unsettled, and must be waited for before the next read. The two generations
 * differ in what arms, and in what settles. */
#include "checks/hazard/hazard.h"

#define SGPR_PASS "LLVM 22, AMDGPUWaitSGPRHazards.cpp"
#define ARMING                                                                                     \
    " A pair of SGPRs is armed once a VALU instruction has read either half; in a callee, and "    \
    "after a call, all are. A scalar load or a buffer or image access also settles the write."

const struct rule mask_write_rule = {
    .id = "hazard/valu-mask-write",
    .families = GFX11,
    .summary = "An SGPR that served as a lane mask is overwritten and then read without a wait",
    .explanation =
        "In wave64 the reader may see the old value. Wait between the write and the "
        "read: on sa_sdst after a SALU write, and on va_sdst or va_vcc after a VALU one.",
    .source = RECOGNIZER("fixVALUMaskWriteHazard"),
    .example_target = "gfx1100 wave=64",
    .example = "v_cndmask_b32 v0, v1, v2, s[4:5]\ns_mov_b64 s[4:5], 0\n"
               "+s_waitcnt_depctr depctr_sa_sdst(0)\nv_mov_b32 v3, s4",
};

const struct rule salu_sgpr_reuse_rule = {
    .id = "hazard/salu-sgpr-reuse",
    .families = GFX120,
    .summary = "An armed SGPR is read without a wait after a SALU instruction wrote it",
    .explanation = "The reader may see the old value, until a wait for sa_sdst(0)." ARMING,
    .source = SGPR_PASS,
    .example_target = "gfx1200",
    .example = "v_mov_b32 v0, s4\ns_mov_b32 s4, 1\n+s_wait_alu depctr_sa_sdst(0)\nv_mov_b32 v1, s4",
};

const struct rule valu_sgpr_reuse_rule = {
    .id = "hazard/valu-sgpr-reuse",
    .families = GFX120,
    .summary = "An armed SGPR is read without a wait after a VALU instruction wrote it",
    .explanation = "A VALU reader may see the old value, until a wait for va_sdst(0) or a SALU "
                   "read of an armed SGPR." ARMING,
    .source = SGPR_PASS,
    .example_target = "gfx1200",
    .example = "v_mov_b32 v0, s4\nv_readfirstlane_b32 s4, v2\n+s_wait_alu depctr_va_sdst(0)\n"
               "v_mov_b32 v1, s4",
};

const struct rule valu_vcc_reuse_rule = {
    .id = "hazard/valu-vcc-reuse",
    .families = GFX120,
    .summary = "An armed VCC is read without a wait after a VALU instruction wrote it",
    .explanation = "A VALU reader may see the old value, until a wait for va_vcc(0) or a SALU read "
                   "of VCC." ARMING,
    .source = SGPR_PASS,
    .example_target = "gfx1200",
    .example = "v_cndmask_b32 v0, v1, v2, vcc_lo\nv_cmp_lt_u32 vcc_lo, v3, v4\n"
               "+s_wait_alu depctr_va_vcc(0)\nv_cndmask_b32 v5, v1, v2, vcc_lo",
};

enum sgpr_writer {
    BY_SALU,
    BY_VALU,
    BY_VALU_TO_VCC,
    WRITER_COUNT,
};

static const struct {
    unsigned field;
    const struct rule *rule;
} writers[WRITER_COUNT] = {
    [BY_SALU] = {DEPCTR_SA_SDST, &salu_sgpr_reuse_rule},
    [BY_VALU] = {DEPCTR_VA_SDST, &valu_sgpr_reuse_rule},
    [BY_VALU_TO_VCC] = {DEPCTR_VA_VCC, &valu_vcc_reuse_rule},
};

/* One bit for each register below M0. */
__extension__ typedef unsigned __int128 sgpr_set;

#define ALL_SGPRS (((sgpr_set)1 << REG_M0) - 1)
#define VCC_SET ((sgpr_set)3 << REG_VCC)

enum {
    ARMED_KEYS = 4, /* Facts hold 32 bits of the armed set each. */
    UNSETTLED_KEY = 1 << 12,
    DS_NOPS_PER_WAVE32 = 4,
};

struct sgprs {
    const struct analysis *analysis;
    struct visit *visit;
    bool gfx12;
    sgpr_set armed, unsettled[WRITER_COUNT];
    uint32_t origins[REG_M0];
    unsigned ds_nops;
};

static sgpr_set set_of(struct operand operand)
{
    return operand.first < REG_M0
               ? (((sgpr_set)1 << operand.count) - 1) << operand.first & ALL_SGPRS
               : 0;
}

static sgpr_set whole_pairs(sgpr_set set)
{
    sgpr_set even = ~(sgpr_set)0 / 3;
    sgpr_set pairs = (set | set >> 1) & even;
    return pairs | pairs << 1;
}

static unsigned lowest(sgpr_set set)
{
    return (uint64_t)set ? (unsigned)__builtin_ctzll((uint64_t)set)
                         : 64 + (unsigned)__builtin_ctzll((uint64_t)(set >> 64));
}

static void settle(struct sgprs *sgprs, unsigned encoding)
{
    for (size_t writer = 0; writer < WRITER_COUNT; writer++)
        if (!(encoding & writers[writer].field))
            sgprs->unsettled[writer] = 0;
}

static const struct rule *rule_of(const struct sgprs *sgprs, enum sgpr_writer writer)
{
    return sgprs->gfx12 ? writers[writer].rule : &mask_write_rule;
}

static void report(const struct sgprs *sgprs, uint32_t index, enum sgpr_writer writer,
                   sgpr_set read, unsigned encoding)
{
    const struct analysis *analysis = sgprs->analysis;
    if (!analysis_fault(analysis, sgprs->visit))
        return;
    unsigned reg = lowest(sgprs->unsettled[writer] & read);
    struct mention at = {index, POSITION_NONE, "the other function will not wait"};
    const char *use = "is still unsettled at a call or return";
    FOR_EACH_OPERAND(operand, analysis->program, analysis_insn(analysis, index)) {
        if (operand->read && operand_covers(*operand, reg, 1)) {
            at = (struct mention){index, operand->position, "may still hold its old value"};
            use = "is read without a wait";
        }
    }
    struct finding *finding =
        analysis_report(analysis, rule_of(sgprs, writer), at,
                        "`%s` %s, having been overwritten since a VALU instruction read it%s",
                        reg_name(analysis->findings->arena, reg, 1, HALF_BOTH), use,
                        sgprs->gfx12 ? "" : " as a mask");
    finding_relate(analysis, finding,
                   (struct mention){sgprs->origins[reg], POSITION_NONE, "overwritten here"});
    depctr_fix(analysis, finding, index, encoding);
}

static void check_reads(struct sgprs *sgprs, uint32_t index, sgpr_set read)
{
    unsigned encoding = DEPCTR_ALL;
    enum sgpr_writer blamed = WRITER_COUNT;
    for (enum sgpr_writer writer = 0; writer < WRITER_COUNT; writer++) {
        if (!(sgprs->unsettled[writer] & read))
            continue;
        if (analysis_accepts(sgprs->analysis, rule_of(sgprs, writer), index)) {
            report(sgprs, index, writer, read, DEPCTR_ALL & ~writers[writer].field);
        } else {
            encoding &= ~writers[writer].field;
            blamed = writer;
        }
    }
    if (blamed != WRITER_COUNT)
        report(sgprs, index, blamed, read, encoding);
    settle(sgprs, encoding);
}

static void unsettle(struct sgprs *sgprs, uint32_t index, sgpr_set written, bool valu)
{
    if (sgprs->gfx12 && written & VCC_SET) {
        written |= VCC_SET;
        sgprs->unsettled[BY_SALU] &= ~VCC_SET;
        sgprs->unsettled[BY_VALU_TO_VCC] = 0;
    }
    sgprs->unsettled[BY_SALU] |= valu ? 0 : written;
    sgprs->unsettled[BY_VALU] |= valu ? written & ~VCC_SET : 0;
    sgprs->unsettled[BY_VALU_TO_VCC] |= valu ? written & VCC_SET : 0;
    for (; written; written &= written - 1)
        sgprs->origins[lowest(written)] = index;
}

/* On gfx12 a SALU read waits for the VALU's writes by itself. */
static void salu_reads(struct sgprs *sgprs, sgpr_set read)
{
    if (read & ~VCC_SET)
        sgprs->unsettled[BY_VALU] = 0;
    if (read & VCC_SET && sgprs->unsettled[BY_VALU_TO_VCC]) {
        sgprs->unsettled[BY_VALU_TO_VCC] = 0;
        sgprs->unsettled[BY_SALU] &= ~VCC_SET;
    }
}

static void run_operands(struct sgprs *sgprs, uint32_t index, const struct insn *insn)
{
    sgpr_set read = 0;
    sgpr_set masks = 0;
    sgpr_set written = 0;
    FOR_EACH_OPERAND(operand, sgprs->analysis->program, insn) {
        sgpr_set set = set_of(*operand);
        read |= operand->read ? set : 0;
        masks |= operand->role == ROLE_MASK_IN ? set : 0;
        written |= operand->written ? set : 0;
    }
    bool valu = insn->traits & T_VALU;
    bool alu = insn->traits & (T_VALU | T_SALU);
    if (!sgprs->gfx12) {
        check_reads(sgprs, index, read);
        if (alu)
            unsettle(sgprs, index, written & sgprs->armed, valu);
        sgprs->armed = (sgprs->armed & ~written) | masks;
    } else if (alu) {
        if (!valu)
            salu_reads(sgprs, read & sgprs->armed);
        check_reads(sgprs, index, read & sgprs->armed);
        sgprs->armed |= valu ? whole_pairs(read) : 0;
        unsettle(sgprs, index, written & sgprs->armed, valu);
    }
}

static void step(struct sgprs *sgprs, uint32_t index, const struct insn *insn)
{
    sgprs->ds_nops = insn->op == OP_DS_NOP ? sgprs->ds_nops + 1 : 0;
    if (sgprs->gfx12 && sgprs->ds_nops >= DS_NOPS_PER_WAVE32 * sgprs->analysis->target->wave / 32U)
        sgprs->armed = 0;
    if (insn->op == OP_S_WAIT_ALU)
        settle(sgprs, (unsigned)insn->immediate);
    else if (insn->op == OP_UNREAD ||
             (sgprs->gfx12 && insn->traits & (T_SMEM | T_BUFFER | T_IMAGE)))
        settle(sgprs, 0);
    else if (insn->traits & (T_READS_SCALAR | T_WRITES_SCALAR))
        run_operands(sgprs, index, insn);
}

static void save_armed(struct visit *visit, sgpr_set armed)
{
    for (uint32_t key = 0; key < ARMED_KEYS; key++, armed >>= 32)
        if ((uint32_t)armed)
            visit_keep(visit, FACT_ANY | key, (uint32_t)armed, NO_INSN);
}

static void load_state(struct sgprs *sgprs, struct visit *visit)
{
    sgprs->visit = visit;
    sgprs->armed = 0;
    sgprs->ds_nops = 0;
    settle(sgprs, 0);
    FOR_EACH(const struct fact, fact, &visit->entry) {
        uint32_t low = fact->key & 0x7f;
        if (fact->key & UNSETTLED_KEY) {
            sgprs->unsettled[fact->key >> 7 & 3] |= (sgpr_set)1 << low;
            sgprs->origins[low] = fact->origin;
        } else {
            sgprs->armed |= (sgpr_set)fact->value << 32 * low;
        }
    }
}

static void run_node(void *self, struct visit *visit)
{
    struct sgprs *sgprs = self;
    const struct node *node = visit->node;
    load_state(sgprs, visit);
    bool leaves =
        node->exit == EXIT_CALL || node->exit == EXIT_TAIL_CALL || node->exit == EXIT_RETURN;
    for (uint32_t index = node->first; index < node->end; index++) {
        /* Neither side of a call knows what the other has written. */
        if (leaves && index + 1 == node->end)
            check_reads(sgprs, index, ALL_SGPRS);
        else
            step(sgprs, index, analysis_insn(sgprs->analysis, index));
    }
    save_armed(visit, sgprs->gfx12 && node->exit == EXIT_CALL ? ALL_SGPRS : sgprs->armed);
    for (uint32_t writer = 0; writer < WRITER_COUNT; writer++)
        for (sgpr_set set = sgprs->unsettled[writer]; set; set &= set - 1)
            visit_keep(visit, FACT_ANY | UNSETTLED_KEY | writer << 7 | lowest(set), 1,
                       sgprs->origins[lowest(set)]);
}

static void start_root(void *self, struct visit *visit)
{
    const struct sgprs *sgprs = self;
    if (sgprs->gfx12 && visit->node->root == ROOT_ENTRY &&
        sgprs->analysis->function->kind == FUNCTION_CALLABLE)
        save_armed(visit, ALL_SGPRS);
}

void check_sgpr_reuse(const struct analysis *analysis)
{
    struct sgprs sgprs = {.analysis = analysis, .gfx12 = target_in(analysis->target, GFX120)};
    if (sgprs.gfx12 || (target_in(analysis->target, GFX11) && analysis->target->wave == 64))
        analysis_solve(analysis, &(struct dataflow){start_root, run_node, &sgprs});
}
