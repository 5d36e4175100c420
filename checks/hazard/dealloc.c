/* The message that frees a wave's VGPRs early, and what must stand around it. */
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

const struct rule after_dealloc_rule = {
    .id = "hazard/dealloc-not-last",
    .families = GFX11 | GFX12,
    .summary = "A wave goes on after `MSG_DEALLOC_VGPRS`",
    .explanation =
        "Another wave may own the VGPRs by then, so only `s_endpgm` may follow. It is an "
        "error if a VGPR is used before the next branch, and otherwise a warning. A "
        "wave that uses `s_alloc_vgpr` must not send the message at all.",
    .source = "AMD's ISA manuals: RDNA3 5.3, RDNA4 3.3.3.1, and \"VGPR Allocation and Alignment\"",
    .example_target = "gfx1200",
    .example = "+global_store_b32 v[0:1], v2, off\n"
               "s_nop 0\n"
               "s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)\n"
               "-global_store_b32 v[0:1], v2, off\n"
               "s_endpgm",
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

static void check_nop(const struct analysis *analysis, uint32_t index)
{
    if (!target_in(analysis->target, dealloc_rule.families) || follows_nop(analysis, index) ||
        !analysis_fault(analysis, &(struct visit){.reporting = true}))
        return;
    struct finding *finding =
        analysis_report(analysis, &dealloc_rule, whole_insn(index, "frees the VGPRs"),
                        "`MSG_DEALLOC_VGPRS` needs an `s_nop` directly before it");
    finding_fix(analysis, finding, FIX_INSERT, index, "s_nop 0");
}

static void report_sequel(const struct analysis *analysis, uint32_t index, uint32_t at,
                          enum severity severity, const char *message)
{
    if (!analysis_fault(analysis, &(struct visit){.reporting = true}))
        return;
    struct finding *finding =
        analysis_report(analysis, &after_dealloc_rule, whole_insn(at, NULL), "%s", message);
    finding->severity = severity;
    if (at != index) {
        finding_relate(analysis, finding, whole_insn(index, "frees the VGPRs"));
        finding->fix = "send the message directly before `s_endpgm`";
    }
}

static void check_sequel(const struct analysis *analysis, uint32_t index)
{
    if (analysis_has_op(analysis, OP_S_ALLOC_VGPR)) {
        report_sequel(analysis, index, index, SEVERITY_ERROR,
                      "a wave with dynamic VGPRs must not send `MSG_DEALLOC_VGPRS`");
        return;
    }
    uint32_t next = NO_INSN;
    for (uint32_t at = index + 1; at < analysis->function->end; at++) {
        const struct insn *insn = analysis_insn(analysis, at);
        if (insn->op == OP_S_ENDPGM || insn->op == OP_UNREAD)
            break;
        if (insn->traits & T_WRITES_VECTOR ||
            program_access(analysis->program, insn, false, REG_VGPR, REG_END - REG_VGPR)) {
            report_sequel(analysis, index, at, SEVERITY_ERROR,
                          "a VGPR is used after the wave has given them back");
            return;
        }
        if (next == NO_INSN && !(insn->traits & T_PSEUDO))
            next = at;
        if (insn->traits & T_CONTROL || insn->op == OP_S_SENDMSG)
            break;
    }
    if (next != NO_INSN)
        report_sequel(analysis, index, next, SEVERITY_WARNING,
                      "only `s_endpgm` may follow `MSG_DEALLOC_VGPRS`");
}

void check_dealloc_messages(const struct analysis *analysis)
{
    if (!target_in(analysis->target, after_dealloc_rule.families) ||
        !analysis_has_op(analysis, OP_S_SENDMSG))
        return;
    for (uint32_t index = analysis->function->first; index < analysis->function->end; index++) {
        const struct insn *insn = analysis_insn(analysis, index);
        if (insn->op == OP_S_SENDMSG && insn->immediate == MESSAGE_DEALLOC_VGPRS) {
            check_nop(analysis, index);
            check_sequel(analysis, index);
        }
    }
}
