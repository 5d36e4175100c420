/* The order of a shader's exports. The facts are the targets that have been exported to and,
 * for each stream, whether its last export had `done`. An export is out of order only if it is so
 * on every path: shaders skip theirs on conditions that exclude one another. */
#include "checks/hazard/hazard.h"

#define EXPORT_CHAPTERS "AMD's ISA manuals: RDNA1 and RDNA2 11.2, RDNA3 and RDNA4 14"
#define NOT_IN_SNIPPETS                                                                            \
    " Code under no function symbol need not be a whole shader, so there only a strict check "     \
    "reports it."

const struct rule export_order_rule = {
    .id = "hazard/export-order",
    .severity = SEVERITY_WARNING,
    .families = GFX10 | GFX11 | GFX120,
    .summary = "A shader's exports come in an order that the hardware does not support",
    .explanation = "No pixel or position export may follow the one with `done`. From gfx11 on, "
                   "each target takes one export, depth goes before colour, and nothing is "
                   "exported between the two halves of a dual-source blend." NOT_IN_SNIPPETS,
    .source = EXPORT_CHAPTERS,
    .example_target = "gfx1100",
    .example = ".type shader,@function\nshader:\n+exp mrtz v4, off, off, off\n"
               "-exp mrt0 v0, v1, v2, v3\n-exp mrtz v4, off, off, off done\n"
               "+exp mrt0 v0, v1, v2, v3 done",
};

const struct rule export_done_rule = {
    .id = "hazard/export-not-done",
    .severity = SEVERITY_WARNING,
    .families = GFX10 | GFX11 | GFX120,
    .summary = "A shader ends, and its last pixel or position export lacks `done`",
    .explanation = "The next stage waits for that bit. From gfx11 on, a primitive export needs it "
                   "too." NOT_IN_SNIPPETS,
    .source = EXPORT_CHAPTERS,
    .example_target = "gfx1030",
    .example = ".type shader,@function\nshader:\n-exp pos0 v0, v1, v2, v3\n"
               "+exp pos0 v0, v1, v2, v3 done\ns_endpgm",
};

enum {
    TARGET_BLEND_FIRST = 21,
    TARGET_BLEND_SECOND = 22,
};

enum stream {
    STREAM_PIXELS,
    STREAM_POSITIONS,
    STREAM_PRIMITIVES,
    STREAM_COUNT,
};

/* Below these, a fact is a target. */
enum {
    FACT_OPEN = EXPORT_PARAM_FIRST, /* Plus a stream. */
    FACT_DONE = FACT_OPEN + STREAM_COUNT,
    FACT_COLOUR = FACT_DONE + STREAM_COUNT,
    FACT_HALF_BLEND,
    FACT_COUNT,
};

struct walk {
    const struct analysis *analysis;
    struct visit *visit;
    uint32_t origins[FACT_COUNT]; /* NO_INSN where the fact does not hold. */
};

static enum stream stream_of(unsigned target)
{
    if (target >= EXPORT_POS_FIRST && target <= EXPORT_POS_LAST)
        return STREAM_POSITIONS;
    return target == EXPORT_PRIMITIVE ? STREAM_PRIMITIVES : STREAM_PIXELS;
}

/* Returns whether the fact holds. */
static bool forbid(struct walk *walk, const struct rule *rule, unsigned fact, uint32_t index,
                   const char *message)
{
    const struct analysis *analysis = walk->analysis;
    uint32_t cause = walk->origins[fact];
    if (cause == NO_INSN)
        return false;
    bool is_snippet = analysis->function->kind == FUNCTION_SNIPPET;
    if ((!is_snippet || analysis_is_strict(analysis, rule, index)) &&
        analysis_fault(analysis, walk->visit)) {
        struct finding *finding =
            analysis_report(analysis, rule, whole_insn(index, NULL), "%s", message);
        finding_relate(analysis, finding, whole_insn(cause, "exported here"));
        if (is_snippet)
            finding_dispute(analysis, finding,
                            "AMD's manual demands this of a whole shader, which this need not be");
    }
    return true;
}

static void check_export(struct walk *walk, uint32_t index, unsigned target)
{
    const struct rule *rule = &export_order_rule;
    if (forbid(walk, rule, FACT_DONE + stream_of(target), index,
               "an export follows the one that said `done`") ||
        target_in(walk->analysis->target, GFX10) ||
        forbid(walk, rule, target, index, "this target has been exported to already"))
        return;
    if (target == EXPORT_DEPTH)
        forbid(walk, rule, FACT_COLOUR, index, "depth is exported after colour");
    else if (target != TARGET_BLEND_SECOND)
        forbid(walk, rule, FACT_HALF_BLEND, index,
               "an export stands between the two halves of a dual-source blend");
}

static void step(struct walk *walk, uint32_t index)
{
    const struct analysis *analysis = walk->analysis;
    const struct insn *insn = analysis_insn(analysis, index);
    uint32_t *origins = walk->origins;
    if (insn->op == OP_UNREAD)
        memset(origins, 0xff, sizeof walk->origins);
    for (unsigned stream = 0; insn->op == OP_S_ENDPGM && stream < STREAM_COUNT; stream++)
        forbid(walk, &export_done_rule, FACT_OPEN + stream, index,
               "the shader ends, and its last export of one kind lacks `done`");
    unsigned target = (unsigned)insn->immediate;
    if (!(insn->traits & T_EXPORT) || target >= EXPORT_PARAM_FIRST)
        return;
    enum stream stream = stream_of(target);
    if (stream == STREAM_PRIMITIVES && target_in(analysis->target, GFX10))
        return;
    /* A mesh shader exports each row, whose number is in M0, to the same targets. */
    if (!program_access(analysis->program, insn, false, REG_M0, 1))
        check_export(walk, index, target);
    bool done = insn->policy & POLICY_EXPORT_DONE;
    origins[target] = index;
    origins[FACT_OPEN + stream] = done ? NO_INSN : index;
    origins[FACT_DONE + stream] = done ? index : NO_INSN;
    origins[FACT_HALF_BLEND] = target == TARGET_BLEND_FIRST ? index : NO_INSN;
    if (stream == STREAM_PIXELS && target != EXPORT_DEPTH)
        origins[FACT_COLOUR] = index;
}

static void run(void *self, struct visit *visit)
{
    struct walk *walk = self;
    walk->visit = visit;
    memset(walk->origins, 0xff, sizeof walk->origins);
    FOR_EACH(const struct fact, fact, &visit->entry)
        walk->origins[fact->key & ~FACT_KIND] = fact->origin;
    for (uint32_t index = visit->node->first; index < visit->node->end; index++)
        step(walk, index);
    for (unsigned fact = 0; fact < FACT_COUNT && visit->node->exit != EXIT_CALL; fact++)
        if (walk->origins[fact] != NO_INSN)
            visit_keep(visit,
                       (fact >= FACT_OPEN && fact < FACT_DONE ? FACT_ANY : FACT_AGREED) | fact, 1,
                       walk->origins[fact]);
}

void check_export_order(const struct analysis *analysis)
{
    if (analysis->traits & T_EXPORT && target_in(analysis->target, export_order_rule.families))
        analysis_solve(analysis,
                       &(struct dataflow){NULL, run, &(struct walk){.analysis = analysis}});
}
