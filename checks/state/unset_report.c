#include "checks/state/unset_report.h"

#include "checks/state/dependence.h"
#include "checks/state/rules.h"
#include "model/kernel.h"

enum {
    DIMENSIONS = 3,
};

/* Why someone may have thought the register set; NULL if no reason is known. */
static const char *likely_mistake(const struct function *function, const struct insn *insn,
                                  unsigned reg)
{
    const struct target *target = &function->target;
    unsigned user_sgprs =
        function->kernel ? function->kernel->descriptor.values[KERNEL_USER_SGPR_COUNT] : REG_END;
    if (insn->traits & T_SMEM && reg < REG_VCC && function->kernel &&
        !function->kernel->descriptor.values[KERNEL_ENABLE_KERNARG_PTR])
        return "a kernel gets the address of its arguments only with "
               "`.amdhsa_user_sgpr_kernarg_segment_ptr 1`";
    if (reg >= user_sgprs && reg < user_sgprs + DIMENSIONS)
        return target_in(target, GFX12)
                   ? "on gfx12 the work-group's ids are in `ttmp9` and `ttmp7`, not after the user "
                     "SGPRs"
                   : "a work-group's id follows the user SGPRs only if "
                     "`.amdhsa_system_sgpr_workgroup_id_x`, `_y` or `_z` enables it";
    if (reg > REG_VGPR && reg < REG_VGPR + DIMENSIONS)
        return target_in(target, PACKED_WORKITEM_IDS)
                   ? "if this is meant to be a work-item's id, this processor packs all three into "
                     "`v0`"
                   : "`v1` and `v2` hold ids only if `.amdhsa_system_vgpr_workitem_id` enables "
                     "them";
    if (reg >= REG_TTMP && reg < REG_M0 && !target_in(target, GFX12))
        return "on this processor a work-group's ids follow the user SGPRs";
    if (reg == REG_TTMP + 7)
        return "`ttmp7` holds ids only if `.amdhsa_system_sgpr_workgroup_id_y` or `_z` is set";
    if (reg == REG_FLAT_SCRATCH)
        return "on this processor a kernel must set `flat_scratch` itself";
    return NULL;
}

static struct finding *report_register(const struct analysis *analysis, struct unset_read read)
{
    const struct insn *insn = analysis_insn(analysis, read.insn);
    struct finding *finding = analysis_report(
        analysis, &state_rules[STATE_UNSET_REGISTER],
        (struct mention){read.insn, read.position, "holds what an earlier wave left"},
        "`%s` is read, but neither the launch nor any path to here sets it",
        reg_name(analysis->findings->arena, read.reg, 1, HALF_BOTH));
    const char *mistake =
        likely_mistake(program_function_of(analysis->program, read.insn), insn, read.reg);
    if (mistake)
        finding_note(analysis, finding, "%s", mistake);
    if (read.reg == REG_M0 && bounds_lds_by_m0(analysis->target, insn))
        finding_fix(analysis, finding, FIX_INSERT, read.insn, UNBOUND_LDS);
    return finding;
}

static struct finding *report_overrun(const struct analysis *analysis, struct unset_read read,
                                      const struct pointer_use *overrun)
{
    const struct operand *result =
        program_operand(analysis->program, analysis_insn(analysis, read.insn), ROLE_DST);
    return analysis_report(
        analysis, &state_rules[STATE_KERNARG_OVERRUN],
        (struct mention){read.insn, read.position, "loaded from past the end"},
        "`%s` is loaded from offset %u, but the kernel has %u bytes of arguments",
        reg_name(analysis->findings->arena, read.reg, 1, HALF_BOTH),
        overrun->offset + 4 * (read.reg - result->first), overrun->size);
}

bool report_unset_read(const struct analysis *analysis, struct unset_read read,
                       const struct pointer_use *overrun, struct mention use, const char *decided)
{
    if (!state_reports(analysis, overrun ? STATE_KERNARG_OVERRUN : STATE_UNSET_REGISTER))
        return false;
    struct finding *finding =
        overrun ? report_overrun(analysis, read, overrun) : report_register(analysis, read);
    use.label = decided ? arena_printf(analysis->findings->arena, "it decides %s", decided) : NULL;
    if (use.insn == read.insn)
        finding->at.label = use.label;
    else
        finding_relate(analysis, finding, use);
    return !finding->accepted;
}
