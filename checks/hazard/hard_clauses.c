/* What `s_clause` may hold. A clause is a stretch of the layout, so no path plays a part. Several
 * manuals say one thing in their chapter on program flow and another on the instruction's page. */
#include "checks/hazard/hazard.h"
#include "checks/placement.h"

#define CLAUSE_SECTIONS                                                                            \
    "AMD's ISA manuals, S_CLAUSE, with RDNA1 and RDNA2 4.1.1, RDNA3 5.2, RDNA4 and CDNA5 5.3"

const struct rule clause_length_rule = {
    .id = "hazard/clause-length",
    .families = GFX10_UP,
    .summary = "An `s_clause` is too short or too long",
    .explanation =
        "A clause holds 2 to 63 instructions. On gfx11 and gfx12.0, more than 32 can hit a fault "
        "that some chips have, which is a warning. On gfx11.0, each part between two clause breaks "
        "must start with an instruction of the clause's kind, and hold two of them.",
    .source = CLAUSE_SECTIONS "; LLVM, FeatureMaxHardClauseLength32",
    .example_target = "gfx1100",
    .example = "-s_clause 0\ns_load_b32 s4, s[0:1], 0x0",
};

const struct rule clause_kinds_rule = {
    .id = "hazard/clause-mixed",
    .families = GFX10_UP,
    .summary = "An `s_clause` holds instructions of two kinds",
    .explanation =
        "The first instruction sets the kind: VALU, scalar memory, LDS, flat or other vector "
        "memory. From gfx10.3 to gfx12.0, loads, stores and atomics are kinds of their own, and on "
        "gfx11 so are image accesses, samples and ray tests. On gfx1250-strict, accesses must have "
        "one scope. The result of a mixed clause is "
        "undefined. Loads with atomics on gfx10.3, as LLVM 22 has them, are a warning. Where a "
        "manual allows in one passage what it forbids in another, only a strict check reports it.",
    .source = CLAUSE_SECTIONS "; LLVM, SIInsertHardClauses.cpp",
    .example_target = "gfx1100",
    .example = "-s_clause 1\nglobal_load_b32 v1, v0, s[0:1]\nds_load_b32 v2, v0",
};

const struct rule clause_member_rule = {
    .id = "hazard/clause-member",
    .families = GFX10_UP,
    .summary = "An `s_clause` holds an instruction that no clause may hold",
    .explanation =
        "SALU instructions, branches, messages, exports, GDS accesses, parameter loads and tensor "
        "copies must stay outside. So must interpolation and `s_dcache_inv` from gfx11 on, "
        "`s_sleep` on gfx12, and image instructions with an address list on gfx10.1. `s_nop` "
        "may stand anywhere but first. The manuals differ on waits and `s_delay_alu`: a wait is a "
        "warning on gfx11, `s_delay_alu` is an error in a VALU clause, and the rest is left to a "
        "strict check.",
    .source = CLAUSE_SECTIONS "; RDNA3 to CDNA5, 8.3; LLVM, FeatureNSAClauseBug",
    .example_target = "gfx1030",
    .example = "-s_clause 2\n+s_clause 1\ns_load_dword s4, s[0:1], 0x0\n"
               "s_load_dword s5, s[0:1], 0x10\ns_mov_b32 s6, 0",
};

enum {
    LONGEST_CLAUSE = 63,
    LONGEST_SAFE_CLAUSE = 32,
    SHORT_CLAUSE_FAMILIES = GFX11 | GFX120,
};

#define ONLY_ENDS_CLAUSE                                                                           \
    "the RDNA1 manual (4.1.1) demands this, but adds that another kind only ends the clause"

#define UNITS (T_VALU | T_SMEM | T_DS | T_FLAT)
#define ACCESSES (T_LOAD | T_STORE)
#define IMAGE_PATHS (T_IMAGE | T_SAMPLER | T_BVH)

/* The traits in which the members of a clause must agree, and those on which sources differ. The
 * latter give a warning. */
static const struct kinds {
    unsigned families;
    uint64_t firm, doubtful;
    const char *disputed;
} kinds_by_family[] = {
    {GFX101, 0, UNITS, ONLY_ENDS_CLAUSE},
    {GFX103, UNITS | T_LOAD, T_STORE, NULL},
    {GFX11, UNITS | ACCESSES | IMAGE_PATHS, 0, NULL},
    {GFX120, UNITS | ACCESSES, IMAGE_PATHS,
     "the RDNA4 manual's page on S_CLAUSE demands this; its section 5.3 and LLVM 22 do not"},
    {GFX_ALL, UNITS, ACCESSES,
     "the CDNA5 manual's page on S_CLAUSE demands this; its section 5.3 and LLVM 22 do not"},
};

/* What is wrong with a clause; nothing if `rule` is NULL. */
struct objection {
    const struct rule *rule;
    const char *message, *disputed;
    enum severity severity;
};

static struct objection barred(const char *message, const char *disputed)
{
    return (struct objection){&clause_member_rule, message, disputed, SEVERITY_ERROR};
}

static uint64_t kind_of(const struct insn *insn)
{
    if (insn->op == OP_DS_ASYNC_BARRIER_ARRIVE) /* It goes with the asynchronous copies. */
        return T_LOAD;
    return insn->traits & (insn->traits & T_VMEM ? UNITS | ACCESSES | IMAGE_PATHS : UNITS);
}

static struct objection judge_wait(const struct target *target)
{
    struct objection objection = barred("a wait stands inside a clause", NULL);
    objection.severity = SEVERITY_WARNING;
    if (target_in(target, GFX10))
        objection.disputed = "LLVM's clause pass demands this; its hazard pass puts waits there";
    else if (target_in(target, GFX12))
        objection.disputed = "LLVM's clause pass demands this; AMD's manual (S_CLAUSE) does not";
    return objection;
}

/* For an instruction of the scalar unit. `lead` is the clause's first. */
static struct objection judge_scalar(const struct target *target, const struct insn *lead,
                                     const struct insn *insn)
{
    if (insn == lead)
        return barred("a clause must start with a memory or VALU instruction",
                      target_in(target, GFX101) ? ONLY_ENDS_CLAUSE : NULL);
    if (insn->op == OP_S_NOP || insn->op == OP_S_SET_VGPR_MSB ||
        (insn->op == OP_S_SLEEP && !target_in(target, GFX12)))
        return (struct objection){0};
    if (insn->traits & T_WAIT || insn->op == OP_S_WAIT_ALU)
        return judge_wait(target);
    if (insn->op == OP_S_DELAY_ALU)
        return barred("`s_delay_alu` stands inside a clause",
                      lead->traits & T_VALU
                          ? NULL
                          : "AMD's manual demands this in one passage, and allows it in another");
    return barred(insn->op == OP_S_CLAUSE    ? "a clause starts inside another"
                  : insn->traits & T_CONTROL ? "a clause reaches over a branch or an end"
                                             : "a scalar instruction stands inside a clause",
                  NULL);
}

static struct objection judge_member(const struct target *target, const struct insn *lead,
                                     const struct insn *insn)
{
    if (insn->traits & T_SALU)
        return judge_scalar(target, lead, insn);
    if (insn->traits & (T_EXPORT | T_GDS | T_LDS_DIRECT | T_TENSOR) ||
        insn->op == OP_DS_ALWAYS_GDS || (insn->traits & T_INTERP && !target_in(target, GFX10)) ||
        (insn->op == OP_S_DCACHE_INV && target_in(target, GFX11 | GFX12)))
        return barred("no clause may hold this instruction", NULL);
    if (insn->traits & T_NSA && target_in(target, GFX101))
        return barred("an image instruction with an address list stands inside a clause", NULL);
    if (target_has(target, FEATURE_ONE_SCOPE_CLAUSES, 0) && insn->traits & T_VMEM &&
        lead->traits & T_VMEM && (insn->policy ^ lead->policy) & POLICY_SCOPE)
        return (struct objection){&clause_kinds_rule,
                                  "this access has another scope than its clause's first", NULL,
                                  SEVERITY_ERROR};
    const struct kinds *kinds = kinds_by_family;
    while (!target_in(target, kinds->families))
        kinds++;
    uint64_t differences = kind_of(lead) ^ kind_of(insn);
    if (!(differences & (kinds->firm | kinds->doubtful)))
        return (struct objection){0};
    bool is_firm = differences & kinds->firm;
    return (struct objection){
        &clause_kinds_rule, "this instruction is of another kind than its clause's first",
        is_firm ? NULL : kinds->disputed, is_firm ? SEVERITY_ERROR : SEVERITY_WARNING};
}

static struct objection judge_length(const struct target *target, unsigned length)
{
    if (length < 2 || length > LONGEST_CLAUSE)
        return (struct objection){&clause_length_rule, "a clause must hold 2 to 63 instructions",
                                  NULL, SEVERITY_ERROR};
    if (length > LONGEST_SAFE_CLAUSE && target_in(target, SHORT_CLAUSE_FAMILIES))
        return (struct objection){&clause_length_rule,
                                  "a clause of over 32 instructions can hit a hardware fault", NULL,
                                  SEVERITY_WARNING};
    return (struct objection){0};
}

/* `members` has a bit for each of the clause's instructions that is of its kind. */
static struct objection judge_breaks(const struct insn *clause, unsigned length, uint64_t members)
{
    unsigned span = (unsigned)clause->immediate >> 8 & 15;
    for (unsigned at = 0; span && at < length; at += span) {
        uint64_t part = members >> at & (BIT(span) - 1);
        if (!(part & 1) || part == 1)
            return (struct objection){&clause_length_rule,
                                      "a part between two clause breaks must start with an "
                                      "instruction of the clause's kind, and hold two of them",
                                      NULL, SEVERITY_ERROR};
    }
    return (struct objection){0};
}

struct clause {
    const struct analysis *analysis;
    struct visit visit;
    uint32_t index;
    enum severity sought;
    bool settled;
};

/* Returns whether that settles the clause. The fix cuts it down to `sound` instructions. */
static bool object(struct clause *clause, struct objection objection, uint32_t at, unsigned sound)
{
    const struct analysis *analysis = clause->analysis;
    if (!objection.rule || objection.severity != clause->sought ||
        (objection.disputed && !analysis_is_strict(analysis, objection.rule, at)))
        return false;
    if (analysis_warning(analysis, &clause->visit, clause->index, clause->index)) {
        struct arena *arena = analysis->findings->arena;
        struct finding *finding = analysis_report(analysis, objection.rule, whole_insn(at, NULL),
                                                  "%s", objection.message);
        finding->severity = objection.severity;
        if (at != clause->index)
            finding_relate(analysis, finding, whole_insn(clause->index, "the clause starts here"));
        finding_dispute(analysis, finding, objection.disputed);
        const char *text = sound < 2 ? "" : arena_printf(arena, "s_clause %u", sound - 1);
        finding_fix(analysis, finding, FIX_REPLACE, clause->index, text);
        finding->fix = *text ? arena_printf(arena, "make it %s", text) : "remove the s_clause";
    }
    clause->settled = !analysis_accepts(analysis, objection.rule, at);
    return clause->settled;
}

static void check_clause(struct clause *clause)
{
    const struct analysis *analysis = clause->analysis;
    const struct target *target = analysis->target;
    const struct insn *start = analysis_insn(analysis, clause->index), *lead = NULL;
    unsigned length = clause_length(start), count = 0;
    unsigned longest =
        target_in(target, SHORT_CLAUSE_FAMILIES) ? LONGEST_SAFE_CLAUSE : LONGEST_CLAUSE;
    if (object(clause, judge_length(target, length), clause->index, min_unsigned(length, longest)))
        return;
    uint64_t members = 0;
    for (uint32_t at = clause->index + 1; count < length; at++) {
        if (at == analysis->program->insns.count)
            return;
        const struct insn *insn = analysis_insn(analysis, at);
        if (insn->op == OP_UNREAD || (insn->op == OP_S_TRAP && target_in(target, GFX12)))
            return;
        if (insn->traits & T_PSEUDO)
            continue;
        lead = lead ? lead : insn;
        if (object(clause, judge_member(target, lead, insn), at, count))
            return;
        members |= insn->traits & T_SALU ? 0 : BIT(count);
        count++;
    }
    if (target_in(target, GFX110))
        object(clause, judge_breaks(start, length, members), clause->index, length);
}

static void check_errors_first(const struct analysis *analysis, const struct node *node,
                               uint32_t index)
{
    struct clause clause = {
        analysis, {.node = node, .reporting = true}, index, SEVERITY_ERROR, false};
    check_clause(&clause);
    clause.sought = SEVERITY_WARNING;
    if (!clause.settled)
        check_clause(&clause);
}

void check_hard_clauses(const struct analysis *analysis)
{
    if (!analysis_has_op(analysis, OP_S_CLAUSE))
        return;
    FOR_EACH(const struct node, node, &analysis->graph->nodes)
        for (uint32_t index = node->first; index < node->end; index++)
            if (analysis_insn(analysis, index)->op == OP_S_CLAUSE)
                check_errors_first(analysis, node, index);
}
