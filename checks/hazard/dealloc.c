/* The message that frees a wave's VGPRs early. Compilers agree on its nop, and give no reason. */
#include "checks/hazard/hazard.h"

const struct rule dealloc_rule = {
    .id = "hazard/dealloc-vgprs",
    .severity = SEVERITY_NOTE,
    .families = GFX11 | GFX120,
    .summary = "`MSG_DEALLOC_VGPRS` is sent without an `s_nop` directly before it",
    .explanation = "LLVM and Mesa both put one there because of a hardware hazard, which they do "
                   "not describe. It is a note, since neither says what goes wrong without it, and "
                   "LLVM's own hazard pass does not ask for it.",
    .source = "LLVM 22, GCNSubtarget.h, requiresNopBeforeDeallocVGPRs; Mesa, aco_insert_NOPs.cpp",
    .example_target = "gfx1100",
    .example = "global_store_b32 v[0:1], v2, off\n"
               "+s_nop 0\n"
               "s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)\n"
               "s_endpgm",
};

enum {
    MESSAGE_DEALLOC_VGPRS = 3,
};

static bool follows_nop(const struct analysis *analysis, uint32_t index)
{
    while (index > analysis->function->first &&
           !(analysis_insn(analysis, index)->marks & MARK_LABEL)) {
        const struct insn *before = analysis_insn(analysis, --index);
        if (!(before->traits & T_PSEUDO))
            return before->op == OP_S_NOP;
    }
    return false;
}

void check_dealloc_messages(const struct analysis *analysis)
{
    if (!target_in(analysis->target, dealloc_rule.families) ||
        !analysis_has_op(analysis, OP_S_SENDMSG))
        return;
    struct visit reporting = {.reporting = true};
    for (uint32_t index = analysis->function->first; index < analysis->function->end; index++) {
        const struct insn *insn = analysis_insn(analysis, index);
        if (insn->op != OP_S_SENDMSG || insn->immediate != MESSAGE_DEALLOC_VGPRS ||
            follows_nop(analysis, index) || !analysis_fault(analysis, &reporting))
            continue;
        struct finding *finding =
            analysis_report(analysis, &dealloc_rule, whole_insn(index, "frees the VGPRs"),
                            "`MSG_DEALLOC_VGPRS` needs an `s_nop` directly before it");
        finding_fix(analysis, finding, FIX_INSERT, index, "s_nop 0");
    }
}
