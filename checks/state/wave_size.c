/* Text shows the size in the lane masks of vector instructions. Machine code does not, and there
 * only the scalar instructions that compute EXEC show it. */
#include "checks/state/wave_size.h"

#include "checks/state/rules.h"
#include "model/kernel.h"

struct signs {
    struct mention mask, exec; /* The first of the other size. */
    bool has_own_exec;
};

static void note_sign(struct mention *first, uint32_t index, struct operand operand,
                      const char *label)
{
    if (index < first->insn)
        *first = (struct mention){index, operand.position, label};
}

static void look_at(const struct analysis *analysis, uint32_t index, unsigned width,
                    struct signs *signs)
{
    const struct insn *insn = analysis_insn(analysis, index);

    FOR_EACH_OPERAND(operand, analysis->program, insn) {
        if (insn->traits & T_VALU) {
            if ((operand->role == ROLE_MASK_IN || operand->role == ROLE_MASK_OUT) &&
                operand->position != POSITION_NONE && operand->count && operand->count != width)
                note_sign(&signs->mask, index, *operand, "a lane mask of the other size");
        } else if (insn->traits & T_SALU && !(insn->traits & T_SOPP) &&
                   operand_covers(*operand, REG_EXEC, 2)) {
            /* An instruction such as s_and_saveexec_b32 shows its width in its result. */
            struct operand shown = operand->position == POSITION_NONE
                                       ? analysis->program->operands.items[insn->operands]
                                       : *operand;
            if (shown.count == width || (width == 2 && shown.first == REG_EXEC + 1))
                signs->has_own_exec = true;
            else if (operand->written && insn->traits & T_READS_SCALAR)
                note_sign(&signs->exec, index, shown, "computes EXEC for the other size");
        }
    }
}

static bool differs_from(const struct analysis *analysis, unsigned size, bool launched_so)
{
    struct signs signs = {.mask.insn = NO_INSN, .exec.insn = NO_INSN};
    FOR_EACH(const struct node, node, &analysis->flow->lane_graph.nodes)
        for (uint32_t index = node->first; index < node->end; index++)
            if (analysis_insn(analysis, index)->traits & (T_READS_SCALAR | T_WRITES_SCALAR))
                look_at(analysis, index, size / 32, &signs);
    unsigned other = size == 32 ? 64 : 32;
    /* A wave32 ignores the high half of EXEC, and MIOpen's kernels compute it all the same. */
    bool ignores_exec = signs.has_own_exec || (launched_so && size == 32);
    struct mention at = ignores_exec || signs.mask.insn < signs.exec.insn ? signs.mask : signs.exec;
    if (at.insn == NO_INSN || !state_reports(analysis, STATE_WAVE_SIZE))
        return false;
    struct finding *finding = analysis_report(analysis, &state_rules[STATE_WAVE_SIZE], at,
                                              "this is wave%u code, but it is %s as wave%u", other,
                                              launched_so ? "launched" : "checked", size);
    if (target_in(analysis->target, GFX125))
        finding_note(analysis, finding, "this processor has only wave32");
    else if (launched_so)
        finding_note(analysis, finding, "the code needs `.amdhsa_wavefront_size32 %d`",
                     other == 32);
    else
        finding_note(analysis, finding,
                     "hazards depend on the wave size; state it with `--wave %u` or a comment "
                     "`; wavelint: wave=%u`",
                     other, other);
    return true;
}

/* An option or a comment can have the code checked for another size than it is launched with. */
bool check_wave_size(const struct analysis *analysis)
{
    const struct kernel *kernel = analysis->function->kernel;
    unsigned checked = analysis->target->wave;
    unsigned launched = kernel ? kernel->descriptor.values[KERNEL_WAVE_SIZE] : 0;
    if (!target_in(analysis->target, GFX10_UP))
        return false;
    return differs_from(analysis, checked, launched == checked) ||
           (launched && launched != checked && !target_in(analysis->target, GFX125) &&
            differs_from(analysis, launched, true));
}
