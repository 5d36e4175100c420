/* Each row has a sign: something in the code that shows LLVM to have left the gap, and that taking
 * a wait or a nop out of good code would not give. A rule that LLVM does not know is its own sign.
 * A fault without one has no row. The facts are from llc 22.1.8, as tools/differential shows them.
 */
#include "engine/llvm_faults.h"

#include "checks/counters/counters.h"
#include "checks/placement.h"

enum {
    CLAUSE_WINDOW = 5,
    MFMA_WINDOW = 19,
    LONGEST_MFMA = 16,        /* In passes. */
    LONG_DGEMM_SHORTFALL = 8, /* In wait states. */
    MFMA_C_SHORTFALL = 4,
    NEARBY = 32, /* Instructions. */
    LONGEST_CLAUSE = 64,
    HORIZON = 2048, /* How far from the use a sign is sought, in instructions. */
    WRITE_BACKS_COMPARED = 4,
};

struct suspect {
    const struct program *program;
    const struct function *function; /* Of the use. */
    const struct finding *finding;
    const struct insn *first, *end; /* Of that function, as far as the horizon. */
    const struct insn *cause, *use;
};

/* How many instructions lie between, if the use is written soon after the cause; otherwise -1. */
static ptrdiff_t distance(const struct suspect *suspect)
{
    ptrdiff_t count = suspect->use - suspect->cause - 1;
    return count >= 0 && count <= NEARBY ? count : -1;
}

static bool is_branch(const struct insn *insn)
{
    return insn->traits & T_CONTROL && insn->traits & T_SOPP && insn->op != OP_S_ENDPGM;
}

static struct wait wait_at(const struct suspect *suspect, const struct insn *insn)
{
    struct counters counters = counters_of(&suspect->function->target);
    struct wait wait;
    return wait_of(&counters, suspect->program, insn, &wait) ? wait : wait_for_nothing();
}

enum {
    READS = 1,
    WRITES = 2,
};

/* Whether `writer` writes a VGPR that `other` touches in one of those ways. */
static bool writes_what(const struct suspect *suspect, const struct insn *writer,
                        const struct insn *other, unsigned ways)
{
    const struct operand *operands = suspect->program->operands.items;
    for (unsigned i = 0; i < writer->operand_count; i++)
        for (unsigned k = 0; k < other->operand_count; k++) {
            struct operand written = operands[writer->operands + i];
            struct operand named = operands[other->operands + k];
            if (written.written && reg_is_vector(written.first) &&
                ((ways & READS && named.read) || (ways & WRITES && named.written)) &&
                operand_covers(named, written.first, written.count))
                return true;
        }
    return false;
}

/* Whether a wait on one of the counters, as bits, is among those directly before the use. */
static bool follows_wait(const struct suspect *suspect, uint64_t counters)
{
    for (const struct insn *insn = suspect->use;
         insn > suspect->first && suspect->use - insn < NEARBY &&
         (insn[-1].traits & (T_SOPP | T_CONTROL)) == T_SOPP;
         insn--) {
        struct wait wait = wait_at(suspect, insn - 1);
        FOR_EACH_BIT(counter, counters)
            if (wait.count[counter] != NO_WAIT)
                return true;
    }
    return false;
}

static bool crosses_call(const struct suspect *suspect)
{
    return !function_holds(suspect->function,
                           (uint32_t)(suspect->cause - suspect->program->insns.items));
}

static bool sees_entry(const struct suspect *suspect)
{
    return suspect->first == suspect->program->insns.items + suspect->function->first;
}

/* Whether a branch from elsewhere leads past `from`, but not past `to`. */
static bool is_entered(const struct suspect *suspect, const struct insn *from,
                       const struct insn *to)
{
    const struct insn *insns = suspect->program->insns.items;
    arena_spend(suspect->program->arena, (uint32_t)(suspect->end - suspect->first));
    for (const struct insn *insn = suspect->first; insn < suspect->end; insn++)
        if ((insn < from || insn > to) && is_branch(insn) && insn->destination > from - insns &&
            insn->destination <= to - insns)
            return true;
    return false;
}

/* Whether every way to `to` awaits all of the counter, or starts the function, with nothing after
 * that for which LLVM would wait. */
static bool is_idle(const struct suspect *suspect, const struct insn *to, enum counter counter,
                    bool (*is_awaited)(const struct suspect *suspect, const struct insn *insn))
{
    bool joins = false, drained = false;
    const struct insn *insn = to;
    while (!drained && insn > suspect->first && to < suspect->end) {
        arena_spend(suspect->program->arena, 1);
        joins |= insn->marks & MARK_LABEL;
        insn--;
        if (is_awaited(suspect, insn))
            return false;
        drained = !wait_at(suspect, insn).count[counter];
    }
    if (!drained && (insn != suspect->first || !sees_entry(suspect)))
        return false;
    return !joins || !is_entered(suspect, insn, to);
}

/* The path leaves a block by the first of two branches, and lacks just the second's wait state. */
static bool skips_second_branch(const struct suspect *suspect)
{
    const struct insn *insns = suspect->program->insns.items, *branch = suspect->cause;
    while (branch + 1 < suspect->end && branch - suspect->cause < NEARBY &&
           !(branch->traits & T_CONTROL))
        branch++;
    if (suspect->finding->demand != 1 || branch + 1 >= suspect->end || !is_branch(branch) ||
        branch->op == OP_S_BRANCH || !is_branch(branch + 1))
        return false;
    return branch->destination <= suspect->use - insns &&
           suspect->use - insns - branch->destination < NEARBY;
}

static bool ends_long_clause(const struct suspect *suspect)
{
    return distance(suspect) >= CLAUSE_WINDOW;
}

/* Had LLVM seen the MFMA, it would have put its nop last. */
static bool lies_past_mfma_window(const struct suspect *suspect)
{
    return suspect->cause->passes == LONGEST_MFMA && suspect->finding->demand == 1 &&
           distance(suspect) >= MFMA_WINDOW && suspect->use[-1].op != OP_S_NOP;
}

/* The result of an XDL instruction takes one wait state longer on gfx950. */
static bool suits_gfx942_alone(const struct suspect *suspect)
{
    return suspect->function->target.processor->families & GFX942 &&
           suspect->cause->traits & T_XDL && suspect->cause->passes > 2 &&
           suspect->finding->demand == 1;
}

static bool feeds_xdl_from_f32(const struct suspect *suspect)
{
    return !(suspect->cause->traits & (T_XDL | T_DGEMM)) && suspect->use->traits & T_XDL;
}

static bool overwrites_long_dgemm(const struct suspect *suspect)
{
    return suspect->cause->traits & T_DGEMM && suspect->cause->passes > 4 &&
           suspect->use->traits & T_VALU && suspect->finding->demand <= LONG_DGEMM_SHORTFALL;
}

static bool has_llvms_distance_to_c(const struct suspect *suspect)
{
    return suspect->finding->demand <= MFMA_C_SHORTFALL;
}

/* The model does not keep the width of its sources. */
static bool follows_mixhi(const struct suspect *suspect)
{
    return suspect->cause->op == OP_V_MIXHI;
}

/* As many VALU instructions lie between as gfx1250 needs at the least. */
static bool suits_gfx1250_alone(const struct suspect *suspect)
{
    unsigned count = 0;
    for (ptrdiff_t i = 1; i <= distance(suspect); i++)
        count += !!(suspect->cause[i].traits & T_VALU);
    return target_has(&suspect->function->target, FEATURE_SLOW_WMMA, 0) &&
           count >= (suspect->cause->traits & T_SPARSE ? 2U : 4U);
}

static bool reads_scratch_base(const struct suspect *suspect)
{
    return hwreg_id(suspect->use) - HWREG_SCRATCH_BASE_LO < 2;
}

/* The cause is the `s_clause`. */
static bool mixes_loads_and_atomics(const struct suspect *suspect)
{
    uint64_t lead = suspect->cause[1].traits, use = suspect->use->traits;
    return (lead & use & T_LOAD) && (lead ^ use) & T_ATOMIC && !((lead | use) & (T_DS | T_SMEM));
}

static bool is_carry(const struct suspect *suspect)
{
    return (suspect->cause->traits & (T_VALU | T_COMPARE)) == T_VALU;
}

static bool stores_with_sgpr_offset(const struct suspect *suspect)
{
    const struct operand *operands = suspect->program->operands.items + suspect->cause->operands;
    for (unsigned i = 0; suspect->cause->traits & T_BUFFER && i < suspect->cause->operand_count;
         i++)
        if (operands[i].role == ROLE_OFFSET && reg_is_scalar(operands[i].first))
            return true;
    return false;
}

static bool is_used_by_mfma(const struct suspect *suspect)
{
    return suspect->use->traits & T_MFMA;
}

static bool has_only_clauses(const struct suspect *suspect)
{
    /* The horizon may cut through a clause. */
    ptrdiff_t covered = sees_entry(suspect) ? 0 : LONGEST_CLAUSE;
    for (const struct insn *insn = suspect->first; insn < suspect->end; insn++) {
        arena_spend(suspect->program->arena, 1);
        if (insn->op == OP_S_CLAUSE)
            covered = clause_length(insn);
        else if (covered-- <= 0 && insn->traits & T_VMEM && !(insn->traits & T_FLAT))
            return false;
    }
    return true;
}

static bool passes_load_to_lds(const struct suspect *suspect)
{
    for (ptrdiff_t i = 1; i <= distance(suspect); i++)
        if (suspect->cause[i].traits & T_TO_LDS)
            return !is_entered(suspect, suspect->cause + i, suspect->use);
    return false;
}

static bool is_used_by_transcendental(const struct suspect *suspect)
{
    return suspect->use->traits & T_TRANS;
}

/* LLVM does see what the pair reads. */
static bool is_overwritten_by_pair(const struct suspect *suspect)
{
    return suspect->use->traits & T_VOPD &&
           writes_what(suspect, suspect->use, suspect->cause, READS | WRITES) &&
           !writes_what(suspect, suspect->cause, suspect->use, READS);
}

static bool is_adjacent(const struct suspect *suspect)
{
    return !distance(suspect);
}

static bool feeds_use(const struct suspect *suspect, const struct insn *insn)
{
    return insn->traits & T_VALU && writes_what(suspect, insn, suspect->use, READS | WRITES);
}

static bool loads_over_source(const struct suspect *suspect)
{
    return suspect->use->traits & T_LOAD &&
           writes_what(suspect, suspect->use, suspect->cause, READS) &&
           is_idle(suspect, suspect->use, COUNTER_VA_VDST, feeds_use);
}

static bool follows_memory_wait(const struct suspect *suspect)
{
    return follows_wait(suspect, BIT(COUNTER_LOAD) | BIT(COUNTER_STORE) | BIT(COUNTER_DS) |
                                     BIT(COUNTER_SAMPLE) | BIT(COUNTER_BVH));
}

/* LLVM does wait for the flat load's other counter. */
static bool samples_over_flat_load(const struct suspect *suspect)
{
    const struct wait *lacking = suspect->finding->wait;
    return suspect->cause->traits & T_FLAT && suspect->use->traits & (T_SAMPLER | T_BVH) &&
           lacking && lacking->count[COUNTER_DS] == NO_WAIT;
}

static bool accesses_lds_after_call(const struct suspect *suspect)
{
    return suspect->cause->op == OP_S_SWAPPC && suspect->use->traits & T_DS;
}

/* The use stands between a loop on EXEC and the next write of EXEC. */
static bool follows_waterfall(const struct suspect *suspect)
{
    if (suspect->cause->op != OP_S_CBRANCH_EXECNZ || distance(suspect) < 0 ||
        suspect->cause->destination > suspect->cause - suspect->program->insns.items)
        return false;
    const struct insn *insn = suspect->use;
    while (insn + 1 < suspect->end && insn - suspect->use < NEARBY &&
           !(insn->traits & (T_CONTROL | T_WRITES_EXEC)))
        insn++;
    return insn->traits & T_WRITES_EXEC;
}

static bool is_vector_access(const struct suspect *suspect, const struct insn *insn)
{
    (void)suspect;
    return insn->traits & T_VMEM && !(insn->traits & T_CACHE);
}

/* At -O0 llc drops no such wait, which shows if another write-back still has it. */
static bool keeps_idle_waits(const struct suspect *suspect)
{
    unsigned compared = 0;
    for (const struct insn *insn = suspect->first;
         insn + 1 < suspect->end && compared < WRITE_BACKS_COMPARED; insn++) {
        if (insn->op != OP_BUFFER_WBL2 || wait_at(suspect, insn + 1).count[COUNTER_LOAD])
            continue;
        if (is_idle(suspect, insn, COUNTER_LOAD, is_vector_access))
            return true;
        compared++;
    }
    return false;
}

static bool writes_back_when_idle(const struct suspect *suspect)
{
    return suspect->cause->op == OP_BUFFER_WBL2 && !crosses_call(suspect) &&
           is_idle(suspect, suspect->cause, COUNTER_LOAD, is_vector_access) &&
           !keeps_idle_waits(suspect);
}

#define DROPPED_WRITE_BACK_WAIT                                                                    \
    "drops the wait after `buffer_wbl2` when no other vector access is in flight"
#define GENERIC_AS_GFX942 "pads gfx9-4-generic as gfx942, although gfx950 needs more"
#define DOT_THEN_MFMA "leaves no wait state between a dot product and an MFMA"
#define UNKNOWN_HAZARD "does not know this hazard"
#define OVERLOOKED_PAIR "overlooks what a VOPD pair writes"

static const struct {
    const char *rules; /* What their names start with. */
    unsigned families;
    bool (*shows)(const struct suspect *suspect); /* NULL where the finding is the sign. */
    const char *fault;
} faults[] = {
    {"hazard/", GFX_ALL, crosses_call, "does not look for hazards across calls and returns"},
    {"hazard/smem-soft-clause", GFX8 | GFX9 | GFX101, ends_long_clause,
     "looks back only 5 instructions in a clause"},
    {"hazard/mfma-", GFX950, lies_past_mfma_window,
     "looks back 19 instructions where a 16-pass result needs 20"},
    {"hazard/mfma-result-", GFX950, suits_gfx942_alone, GENERIC_AS_GFX942},
    {"hazard/mfma-srcab", GFX950, suits_gfx942_alone, GENERIC_AS_GFX942},
    {"hazard/mfma-srcc-overlap", GFX950, suits_gfx942_alone, GENERIC_AS_GFX942},
    {"hazard/wide-store-data-war", GFX942_UP, stores_with_sgpr_offset,
     "leaves no wait state after a wide buffer store with an SGPR offset"},
    {"hazard/dot-result-read", GFX90A_UP, is_used_by_mfma, DOT_THEN_MFMA},
    {"hazard/dot-result-waw", GFX90A_UP, is_used_by_mfma, DOT_THEN_MFMA},
    {"hazard/mfma-srcc-unforwarded", GFX9, NULL,
     "takes an accumulator to be forwarded between any two MFMAs"},
    {"hazard/mfma-srcc-overlap", GFX942, feeds_xdl_from_f32,
     "leaves no wait state between an f32 MFMA and an XDL one whose C overlaps its result"},
    {"hazard/mfma-result-waw", GFX950, overwrites_long_dgemm,
     "leaves 11 wait states of 19 before a write over the result of this f64 MFMA"},
    {"hazard/mfma-srcc-long-war", GFX90A, has_llvms_distance_to_c,
     "leaves 4 wait states fewer than the CDNA2 manual before C is overwritten"},
    {"hazard/dst-sel-forwarding", GFX942_UP, follows_mixhi,
     "pads after `v_fma_mixhi_f16` only if its first source is 16 bits wide"},
    {"hazard/gfx6-", GFX6 | GFX7, NULL, "pads for this only from gfx8 on"},
    {"hazard/interp-readlane", GFX6, NULL, UNKNOWN_HAZARD},
    {"hazard/setreg-vskip-vector", GFX6_TO_9, NULL, UNKNOWN_HAZARD},
    {"hazard/nsa-exec", GFX10, NULL, UNKNOWN_HAZARD},
    {"hazard/nsa-writelane", GFX101, NULL, UNKNOWN_HAZARD},
    {"hazard/clause-mixed", GFX103, mixes_loads_and_atomics,
     "puts loads and atomics in one clause"},
    {"hazard/wave64-sgpr-overwrite", GFX10_UP, NULL,
     "gives a mask the SGPRs of a source, also in a wave64"},
    {"hazard/vopd-x-overwrites-y", GFX12, NULL,
     "forms pairs whose first half overwrites a source of the second"},
    {"hazard/vopd-last-vgpr", GFX125, NULL, UNKNOWN_HAZARD},
    {"hazard/lds-branch-vmem-war", GFX101, has_only_clauses,
     "skips this rule in a function whose vector memory accesses are all inside `s_clause`"},
    {"hazard/vmem-sgpr-war", GFX101, passes_load_to_lds,
     "takes a load to LDS for the VALU instruction that clears this hazard"},
    {"hazard/wmma-coexec-valu", GFX125, is_used_by_transcendental,
     "exempts transcendental instructions from this rule"},
    {"hazard/wmma-coexec-valu", GFX125, is_overwritten_by_pair, OVERLOOKED_PAIR},
    {"hazard/trans-coexec", GFX125, is_overwritten_by_pair, OVERLOOKED_PAIR},
    {"hazard/wmma-coexec-", GFX125, suits_gfx1250_alone,
     "pads gfx1251 as gfx1250, although its WMMAs take longer"},
    {"hazard/wmma-srcc-war", GFX125, NULL, "lets a VALU instruction overwrite a running WMMA's C"},
    {"hazard/double-coexec-wmma", GFX125, NULL, UNKNOWN_HAZARD},
    {"hazard/perm-pk16", GFX125, NULL, UNKNOWN_HAZARD},
    {"hazard/getreg-wait-idle", GFX125, reads_scratch_base,
     "does not wait before it reads the scratch base's register"},
    {"hazard/setreg-mode-vgpr-msb", GFX125, is_adjacent,
     "puts `s_set_vgpr_msb` directly after a write to MODE"},
    {"hazard/expert-valu-memory", GFX12, loads_over_source,
     "lets a load overwrite a VGPR that a VALU instruction has yet to read"},
    {"hazard/expert-memory-source", GFX12, follows_memory_wait,
     "lets a wait on any memory counter stand for one on vm_vsrc"},
    {"hazard/", GFX6_TO_9, skips_second_branch,
     "counts both branches at the end of a block, although a path that takes the first skips the "
     "second"},
    {"wait/write-before-load", GFX7 | GFX8 | GFX9 | GFX10 | GFX11, samples_over_flat_load,
     "takes a flat load to return in order with a later sample or gather"},
    {"state/lost-across-call", GFX6 | GFX7 | GFX8, accesses_lds_after_call,
     "sets M0 once for all LDS accesses, although a call may change it; "
     "`-amdgpu-enable-merge-m0=false` avoids this"},
    {"flow/empty-exec", GFX_ALL, follows_waterfall,
     "puts instructions between a waterfall loop and its restore of EXEC"},
    {"flow/mask-after-divergent-loop", GFX_ALL, is_carry,
     "reuses a carry from inside a loop that lanes leave one by one"},
    {"memory/unawaited-invalidate", GFX125, NULL, "does not wait for `global_inv`"},
    {"memory/early-write-back", GFX125, NULL, "does not wait for stores before `global_wb`"},
    {"memory/write-back-in-flight", GFX90A_UP, writes_back_when_idle, DROPPED_WRITE_BACK_WAIT},
    {"memory/unawaited-write-back", GFX90A_UP, writes_back_when_idle, DROPPED_WRITE_BACK_WAIT},
};

const char *llvm_fault_of(const struct program *program, const struct finding *finding)
{
    const struct function *function = program_function_of(program, finding->at.insn);
    const struct insn *insns = program->insns.items;
    uint32_t use = finding->at.insn;
    bool has_cause = finding->related.count;
    struct suspect suspect = {
        program,
        function,
        finding,
        insns + (use - function->first > HORIZON ? use - HORIZON : function->first),
        insns + (function->end - use > HORIZON ? use + HORIZON : function->end),
        insns + (has_cause ? finding->related.items[0].insn : use),
        insns + use};
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        if (!strncmp(finding->rule->id, faults[i].rules, strlen(faults[i].rules)) &&
            faults[i].families & function->target.processor->families &&
            (!faults[i].shows || (has_cause && faults[i].shows(&suspect))))
            return arena_printf(program->arena, "LLVM 22 %s", faults[i].fault);
    return NULL;
}
