/* SGPRs that a VALU has read, on gfx11 and gfx12.0. The read arms a register; a write to an armed
 * register is then unsettled, and must be waited for before the next read. The two generations
 * differ in what arms, and in what settles.
 *
 * LLVM and ACO each know ways out that the other does not. So the state is kept in views: one
 * follows both compilers, and a strict check adds one for each alone. */
#include "checks/hazard/hazard.h"

#define SGPR_PASS "The RDNA4 manual, 5.7; LLVM 22, AMDGPUWaitSGPRHazards.cpp; " ACO_PASS
#define ACO_PASS "Mesa ACO, aco_insert_NOPs.cpp, handle_instruction_gfx11"
#define ARMING                                                                                     \
    " A pair of SGPRs is armed once a VALU instruction has read either half; in a callee, and "    \
    "after a call, all are. A scalar load or a buffer or image access also settles the write. "    \
    "Except in a strict check, so does any other vector memory access"

const struct rule mask_write_rule = {
    .id = "hazard/valu-mask-write",
    .families = GFX11,
    .summary = "An SGPR that served as a lane mask is overwritten and then read without a wait",
    .explanation = "In wave64 the reader may see the old value. Wait between the write and the "
                   "read: on sa_sdst after a SALU write, and on va_sdst or va_vcc after a VALU "
                   "one. Except in a strict check, a VALU read of any SGPR before the write also "
                   "ends it, and so does an instruction that makes the wait by itself: a scalar or "
                   "vector memory access, or after a VALU write a SALU use of an SGPR or of VCC.",
    .source = RECOGNIZER("fixVALUMaskWriteHazard") "; " ACO_PASS,
    .example_target = "gfx1100 wave=64",
    .example = "v_cndmask_b32 v0, v1, v2, s[4:5]\ns_mov_b64 s[4:5], 0\n"
               "+s_waitcnt_depctr depctr_sa_sdst(0)\nv_mov_b32 v3, s4",
};

const struct rule mask_rewrite_rule = {
    .id = "hazard/valu-mask-rewrite",
    .severity = SEVERITY_WARNING,
    .families = GFX11,
    .disputed = "Mesa's ACO demands this, but LLVM 22's code does without it",
    .summary = "An SGPR that served as a lane mask is overwritten again and read without a wait",
    .explanation = "LLVM guards only the first write after the use as a mask, as "
                   "`hazard/valu-mask-write` does. ACO guards every write until a VALU instruction "
                   "reads an SGPR.",
    .source = ACO_PASS,
    .example_target = "gfx1100 wave=64",
    .example = "v_cndmask_b32 v0, v1, v2, s[4:5]\ns_mov_b64 s[4:5], 0\n"
               "s_waitcnt_depctr depctr_sa_sdst(0)\ns_mov_b64 s[4:5], 1\n"
               "+s_waitcnt_depctr depctr_sa_sdst(0)\nv_mov_b32 v3, s4",
};

const struct rule salu_sgpr_reuse_rule = {
    .id = "hazard/salu-sgpr-reuse",
    .families = GFX120,
    .summary = "An armed SGPR is read without a wait after a SALU instruction wrote it",
    .explanation = "The reader may see the old value, until a wait for sa_sdst(0)." ARMING
                   ", a VALU instruction with a scalar result, a branch on SCC or VCC, or 10 SALU "
                   "instructions, 11 before a VALU reader.",
    .source = SGPR_PASS,
    .example_target = "gfx1200",
    .example = "v_mov_b32 v0, s4\ns_mov_b32 s4, 1\n+s_wait_alu depctr_sa_sdst(0)\nv_mov_b32 v1, s4",
};

const struct rule valu_sgpr_reuse_rule = {
    .id = "hazard/valu-sgpr-reuse",
    .families = GFX120,
    .summary = "An armed SGPR is read without a wait after a VALU instruction wrote it",
    .explanation = "A VALU reader may see the old value, until a wait for va_sdst(0) or a SALU "
                   "read of an armed SGPR." ARMING ", or any SALU use of an SGPR.",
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
                   "of VCC." ARMING ", or a SALU write of VCC.",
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

#define VALU_FIELDS (DEPCTR_VA_SDST | DEPCTR_VA_VCC)

/* Whose ways out a view follows. */
enum compilers {
    LLVM = 1,
    ACO = 2,
    BOTH = LLVM | ACO,
};

enum {
    VIEW_COUNT = 3,
    DS_NOPS_PER_WAVE32 = 4,
    /* The SALU instructions after which ACO takes a SALU write to have settled, on gfx12. */
    EXPIRY_FOR_SALU = 10,
    EXPIRY = 11,

    /* The low bits of a fact's key are a register, and those above them a writer and a view. */
    WRITER_SHIFT = 7,
    VIEW_SHIFT = 9,
    ARMED_KEY = 1 << 12, /* 32 bits of the armed set, from that register on. */
    ARMER_KEY = 1 << 13, /* What armed that pair. */
};

struct view {
    enum compilers follows;
    sgpr_set armed, unsettled[WRITER_COUNT];
    uint32_t origins[REG_M0];
    uint32_t written_at[REG_M0]; /* On the SALU clock. */
};

struct sgprs {
    const struct analysis *analysis;
    struct visit *visit;
    bool gfx12;
    struct view views[VIEW_COUNT], *end;
    uint32_t armers[REG_M0 / 2]; /* Not kept while screening. */
    uint32_t salu_clock;
    unsigned ds_nops;
};

/* Of one instruction. */
struct sgpr_uses {
    sgpr_set read, masks, written;
    bool reads_m0;
};

/* Declares `view`. */
#define FOR_EACH_VIEW(sgprs) for (struct view *view = (sgprs)->views; view < (sgprs)->end; view++)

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

static void settle(struct view *view, unsigned fields)
{
    for (size_t writer = 0; writer < WRITER_COUNT; writer++)
        if (fields & writers[writer].field)
            view->unsettled[writer] = 0;
}

static void settle_all_views(struct sgprs *sgprs, unsigned fields)
{
    FOR_EACH_VIEW(sgprs)
        settle(view, fields);
}

static sgpr_set unsettled_pairs(struct sgprs *sgprs)
{
    sgpr_set set = 0;
    FOR_EACH_VIEW(sgprs)
        set |=
            view->unsettled[BY_SALU] | view->unsettled[BY_VALU] | view->unsettled[BY_VALU_TO_VCC];
    return whole_pairs(set);
}

static const struct rule *rule_of(const struct sgprs *sgprs, const struct view *view,
                                  enum sgpr_writer writer)
{
    if (sgprs->gfx12)
        return writers[writer].rule;
    return view->follows == ACO ? &mask_rewrite_rule : &mask_write_rule;
}

static unsigned age_of(const struct sgprs *sgprs, const struct view *view, enum sgpr_writer writer,
                       unsigned reg)
{
    bool expires = sgprs->gfx12 && view->follows & ACO && writer == BY_SALU;
    return expires ? sgprs->salu_clock - view->written_at[reg] : 0;
}

/* A read of an unsettled register. */
struct stale_read {
    const struct view *view; /* NULL for none. */
    enum sgpr_writer writer;
    unsigned reg;
};

static void relate_armer(const struct sgprs *sgprs, struct finding *finding, unsigned reg)
{
    const struct analysis *analysis = sgprs->analysis;
    uint32_t armer = sgprs->armers[reg / 2];
    if (armer == NO_INSN) {
        finding_note(analysis, finding, "a VALU instruction of the caller may have armed it");
        return;
    }
    struct mention mention = whole_insn(armer, "the callee may have armed it");
    const struct insn *insn = analysis_insn(analysis, armer);
    FOR_EACH_OPERAND(operand, analysis->program, insn)
        if (insn->traits & T_VALU && operand->read && operand_covers(*operand, reg & ~1U, 2))
            mention = (struct mention){armer, operand->position,
                                       sgprs->gfx12 ? "armed by this read of its pair"
                                                    : "armed by this use as a mask"};
    finding_relate(analysis, finding, mention);
    if (armer == finding->related.items[0].insn)
        finding->related.items[0].label = "armed and overwritten here";
}

static void report(const struct sgprs *sgprs, uint32_t index, struct stale_read stale,
                   unsigned fields)
{
    const struct analysis *analysis = sgprs->analysis;
    if (!analysis_fault(analysis, sgprs->visit))
        return;
    struct mention at = {index, POSITION_NONE, "the other function will not wait"};
    const char *use = "is still unsettled at a call or return";
    FOR_EACH_OPERAND(operand, analysis->program, analysis_insn(analysis, index)) {
        if (operand->read && operand_covers(*operand, stale.reg, 1)) {
            at = (struct mention){index, operand->position, "may still hold its old value"};
            use = "is read without a wait";
        }
    }
    struct finding *finding =
        analysis_report(analysis, rule_of(sgprs, stale.view, stale.writer), at,
                        "`%s` %s, having been overwritten since a VALU instruction read it%s",
                        reg_name(analysis->findings->arena, stale.reg, 1, HALF_BOTH), use,
                        sgprs->gfx12 ? "" : " as a mask");
    finding_relate(analysis, finding,
                   whole_insn(stale.view->origins[stale.reg], "overwritten here"));
    relate_armer(sgprs, finding, stale.reg);
    if (stale.view->follows == LLVM)
        finding_dispute(analysis, finding,
                        sgprs->gfx12 ? "the RDNA4 manual (5.7) and LLVM 22 demand this, but the "
                                       "code of Mesa's ACO does without it"
                                     : "LLVM 22 demands this, but the code of Mesa's ACO does "
                                       "without it");
    depctr_fix(analysis, finding, index, DEPCTR_ALL & ~fields);
}

static struct stale_read find_stale(struct sgprs *sgprs, uint32_t index, enum sgpr_writer writer,
                                    sgpr_set read, unsigned expiry)
{
    FOR_EACH_VIEW(sgprs) {
        sgpr_set set = view->unsettled[writer] & read;
        /* After ds_nop has disarmed a register, only another function minds its write. */
        if (sgprs->gfx12 && read != ALL_SGPRS)
            set &= view->armed;
        for (; set; set &= set - 1)
            if (age_of(sgprs, view, writer, lowest(set)) < expiry &&
                (view->follows != LLVM ||
                 analysis_is_strict(sgprs->analysis, rule_of(sgprs, view, writer), index)))
                return (struct stale_read){view, writer, lowest(set)};
    }
    return (struct stale_read){0};
}

static void check_reads(struct sgprs *sgprs, uint32_t index, sgpr_set read, unsigned expiry)
{
    unsigned fields = 0;
    struct stale_read blamed = {0};
    for (enum sgpr_writer writer = 0; writer < WRITER_COUNT; writer++) {
        struct stale_read stale = find_stale(sgprs, index, writer, read, expiry);
        if (!stale.view)
            continue;
        if (analysis_accepts(sgprs->analysis, rule_of(sgprs, stale.view, writer), index)) {
            report(sgprs, index, stale, writers[writer].field);
        } else {
            fields |= writers[writer].field;
            blamed = !blamed.view || stale.view <= blamed.view ? stale : blamed;
        }
    }
    if (!blamed.view)
        return;
    report(sgprs, index, blamed, fields);
    /* A warning may go unheeded, so its fix must not hide an error. */
    FOR_EACH_VIEW(sgprs)
        if (blamed.view->follows != ACO || view == blamed.view)
            settle(view, fields);
}

static void unsettle(const struct sgprs *sgprs, struct view *view, uint32_t index, sgpr_set written,
                     bool valu)
{
    if (sgprs->gfx12 && written & VCC_SET) {
        written |= VCC_SET;
        view->unsettled[BY_SALU] &= ~VCC_SET;
        view->unsettled[BY_VALU_TO_VCC] = 0;
    }
    view->unsettled[BY_SALU] |= valu ? 0 : written;
    view->unsettled[BY_VALU] |= valu ? written & ~VCC_SET : 0;
    view->unsettled[BY_VALU_TO_VCC] |= valu ? written & VCC_SET : 0;
    for (; written; written &= written - 1) {
        view->origins[lowest(written)] = index;
        view->written_at[lowest(written)] = sgprs->salu_clock;
    }
}

/* In LLVM's account of gfx12, a SALU read of an armed register waits for the VALU's writes. */
static void salu_reads(struct view *view, sgpr_set read)
{
    if (read & ~VCC_SET)
        view->unsettled[BY_VALU] = 0;
    if (read & VCC_SET && view->unsettled[BY_VALU_TO_VCC]) {
        view->unsettled[BY_VALU_TO_VCC] = 0;
        view->unsettled[BY_SALU] &= ~VCC_SET;
    }
}

/* The fields that an instruction waits for by itself. Source: Mesa ACO, aco_ir.cpp,
 * parse_depctr_wait. On gfx11, to wait for the VALU's vector results is to wait for all. */
static unsigned implied_waits(const struct sgprs *sgprs, const struct insn *insn,
                              const struct sgpr_uses *uses)
{
    unsigned bits = (unsigned)insn->immediate;
    if (insn->traits & T_VALU)
        return insn->traits & T_WRITES_SCALAR ? DEPCTR_SA_SDST : 0;
    if (insn->traits & (T_VMEM | T_SMEM))
        return DEPCTR_SA_SDST | VALU_FIELDS;
    if (insn->traits & (T_DS | T_EXPORT) ||
        (insn->traits & T_LDS_DIRECT && !(bits & LDS_DIRECT_WAIT_VA_VDST)) ||
        (insn->op == OP_S_WAIT_ALU && !(bits & DEPCTR_VA_VDST)))
        return sgprs->gfx12 ? 0 : VALU_FIELDS;
    if (insn->op == OP_S_CBRANCH_VCCZ || insn->op == OP_S_CBRANCH_VCCNZ)
        return DEPCTR_SA_SDST | DEPCTR_VA_VCC;
    if (insn->op == OP_S_CBRANCH_SCC0 || insn->op == OP_S_CBRANCH_SCC1)
        return DEPCTR_SA_SDST;
    sgpr_set used = insn->traits & T_CONTROL ? 0 : uses->read | uses->written;
    return (used & ~VCC_SET ? DEPCTR_VA_SDST : 0) | (used & VCC_SET ? DEPCTR_VA_VCC : 0);
}

static struct sgpr_uses uses_of(const struct program *program, const struct insn *insn)
{
    struct sgpr_uses uses = {0};
    if (!(insn->traits & (T_READS_SCALAR | T_WRITES_SCALAR)))
        return uses;
    FOR_EACH_OPERAND(operand, program, insn) {
        sgpr_set set = set_of(*operand);
        uses.read |= operand->read ? set : 0;
        uses.masks |= operand->role == ROLE_MASK_IN ? set : 0;
        uses.written |= operand->written ? set : 0;
        uses.reads_m0 |= operand->read && operand->first == REG_M0;
    }
    return uses;
}

/* A pair that is unsettled keeps the armer that came before its write. */
static void blame_arming(struct sgprs *sgprs, uint32_t index, sgpr_set set)
{
    if (!set || sgprs->analysis->suspicion)
        return;
    for (set &= ~unsettled_pairs(sgprs); set; set &= set - 1)
        sgprs->armers[lowest(set) / 2] = index;
}

static void run_writes(const struct sgprs *sgprs, struct view *view, uint32_t index,
                       const struct insn *insn, const struct sgpr_uses *uses)
{
    bool valu = insn->traits & T_VALU;
    if (valu && sgprs->gfx12)
        view->armed |= whole_pairs(uses->read);
    else if (valu && view->follows & ACO && (uses->read || uses->reads_m0))
        view->armed = 0;
    if (insn->traits & (T_VALU | T_SALU))
        unsettle(sgprs, view, index, uses->written & view->armed, valu);
    if (!sgprs->gfx12)
        view->armed = (view->armed & ~(view->follows & LLVM ? uses->written : 0)) | uses->masks;
}

static void run_other(struct sgprs *sgprs, uint32_t index, const struct insn *insn)
{
    struct sgpr_uses uses = uses_of(sgprs->analysis->program, insn);
    unsigned implied = implied_waits(sgprs, insn, &uses);
    bool valu = insn->traits & T_VALU, salu = insn->traits & T_SALU;
    FOR_EACH_VIEW(sgprs) {
        /* An ALU instruction's own wait for the SALU comes too late for its reads. */
        if (view->follows & ACO)
            settle(view, valu || salu ? implied & ~DEPCTR_SA_SDST : implied);
        if (sgprs->gfx12 && salu)
            salu_reads(view, uses.read & view->armed);
    }
    if (uses.read && (valu || salu || !sgprs->gfx12))
        check_reads(sgprs, index, uses.read, valu ? EXPIRY : EXPIRY_FOR_SALU);
    sgprs->salu_clock += salu && !(insn->traits & T_SOPP);
    if (valu)
        blame_arming(sgprs, index, sgprs->gfx12 ? uses.read : uses.masks);
    FOR_EACH_VIEW(sgprs) {
        if (view->follows & ACO)
            settle(view, implied);
        run_writes(sgprs, view, index, insn, &uses);
    }
}

static void step(struct sgprs *sgprs, uint32_t index, const struct insn *insn)
{
    sgprs->ds_nops = insn->op == OP_DS_NOP ? sgprs->ds_nops + 1 : 0;
    if (sgprs->gfx12 && sgprs->ds_nops >= DS_NOPS_PER_WAVE32 * sgprs->analysis->target->wave / 32U)
        FOR_EACH_VIEW(sgprs)
            view->armed = 0;
    if (insn->op == OP_S_WAIT_ALU)
        settle_all_views(sgprs, ~(unsigned)insn->immediate);
    if (insn->op == OP_UNREAD || (sgprs->gfx12 && insn->traits & (T_SMEM | T_BUFFER | T_IMAGE)))
        settle_all_views(sgprs, DEPCTR_ALL);
    else if (!(insn->traits & T_VALU) || insn->traits & (T_READS_SCALAR | T_WRITES_SCALAR))
        run_other(sgprs, index, insn);
}

static void arm_all(struct sgprs *sgprs, uint32_t index)
{
    blame_arming(sgprs, index, ALL_SGPRS);
    FOR_EACH_VIEW(sgprs)
        view->armed = ALL_SGPRS;
}

/* Where paths meet, the armer on one with an unsettled write wins by its greater value. */
static void save_armers(struct sgprs *sgprs)
{
    sgpr_set unsettled = unsettled_pairs(sgprs), armed = unsettled;
    FOR_EACH_VIEW(sgprs)
        armed |= whole_pairs(view->armed);
    for (unsigned reg = 0; reg < REG_M0; reg += 2)
        if (armed >> reg & 1)
            visit_keep(sgprs->visit, FACT_ANY | ARMER_KEY | reg, unsettled >> reg & 1,
                       sgprs->armers[reg / 2]);
}

static void save_state(struct sgprs *sgprs)
{
    FOR_EACH_VIEW(sgprs) {
        uint32_t key = (uint32_t)(view - sgprs->views) << VIEW_SHIFT;
        for (uint32_t writer = 0; writer < WRITER_COUNT; writer++) {
            for (sgpr_set set = view->unsettled[writer]; set; set &= set - 1) {
                unsigned reg = lowest(set), age = age_of(sgprs, view, writer, reg);
                if (age < EXPIRY)
                    visit_keep(sgprs->visit, FACT_LEAST | key | writer << WRITER_SHIFT | reg, age,
                               view->origins[reg]);
            }
        }
        for (unsigned reg = 0; reg < REG_M0; reg += 32)
            if ((uint32_t)(view->armed >> reg))
                visit_keep(sgprs->visit, FACT_ANY | ARMED_KEY | key | reg,
                           (uint32_t)(view->armed >> reg), NO_INSN);
    }
    if (!sgprs->analysis->suspicion)
        save_armers(sgprs);
}

static void load_state(struct sgprs *sgprs, struct visit *visit)
{
    sgprs->visit = visit;
    sgprs->ds_nops = 0;
    settle_all_views(sgprs, DEPCTR_ALL);
    FOR_EACH_VIEW(sgprs)
        view->armed = 0;
    FOR_EACH(const struct fact, fact, &visit->entry) {
        struct view *view = &sgprs->views[fact->key >> VIEW_SHIFT & 3];
        unsigned reg = fact->key & 0x7f, writer = fact->key >> WRITER_SHIFT & 3;
        if (fact->key & ARMER_KEY) {
            sgprs->armers[reg / 2] = fact->origin;
        } else if (fact->key & ARMED_KEY) {
            view->armed |= (sgpr_set)fact->value << reg;
        } else {
            view->unsettled[writer] |= (sgpr_set)1 << reg;
            view->origins[reg] = fact->origin;
            if (writer == BY_SALU)
                view->written_at[reg] = sgprs->salu_clock - fact->value;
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
            check_reads(sgprs, index, ALL_SGPRS, EXPIRY);
        else
            step(sgprs, index, analysis_insn(sgprs->analysis, index));
    }
    if (sgprs->gfx12 && node->exit == EXIT_CALL)
        arm_all(sgprs, node->end - 1);
    save_state(sgprs);
}

static void start_root(void *self, struct visit *visit)
{
    struct sgprs *sgprs = self;
    if (!sgprs->gfx12 || visit->node->root != ROOT_ENTRY ||
        sgprs->analysis->function->kind != FUNCTION_CALLABLE)
        return;
    visit->entry.count = 0;
    load_state(sgprs, visit);
    arm_all(sgprs, NO_INSN);
    save_state(sgprs);
}

void check_sgpr_reuse(const struct analysis *analysis)
{
    bool gfx12 = target_in(analysis->target, GFX120);
    if (!gfx12 && !(target_in(analysis->target, GFX11) && analysis->target->wave == 64))
        return;
    struct sgprs sgprs = {.analysis = analysis, .gfx12 = gfx12};
    sgprs.end = sgprs.views;
    sgprs.end++->follows = BOTH;
    if (analysis_may_be_strict(analysis))
        sgprs.end++->follows = LLVM;
    if (!gfx12 && analysis_enables(analysis, &mask_rewrite_rule))
        sgprs.end++->follows = ACO;
    analysis_solve(analysis, &(struct dataflow){start_root, run_node, &sgprs});
}
