/* Words that the memory findings share. */
#include "checks/memory/ordering.h"

const char *guarantee_words(const struct analysis *analysis, uint32_t index, const char *ordering)
{
    const struct intent *intent = program_intent(analysis->program, index);
    return arena_printf(analysis->findings->arena, "%s-scope %s%s", scope_names[intent->scope],
                        ordering, analysis_insn(analysis, index)->op == OP_FENCE ? " fence" : "");
}

const char *operation_words(const struct analysis *analysis, uint32_t index)
{
    if (index == NO_INSN)
        return "access of the caller";
    uint64_t traits = analysis_insn(analysis, index)->traits;
    if (traits & T_CONTROL)
        return "store of the callee";
    if (traits & T_CACHE)
        return analysis_insn(analysis, index)->op == OP_GLOBAL_INV ? "invalidate" : "write-back";
    if (traits & T_TO_LDS)
        return "load to LDS";
    const char *space = traits & T_DS ? "LDS" : traits & T_FLAT ? "flat" : "global";
    const char *kind = traits & T_ATOMIC ? "atomic" : traits & T_STORE ? "store" : "load";
    return arena_printf(analysis->findings->arena, "%s %s", space, kind);
}

const char *required_wait_words(const struct analysis *analysis,
                                const struct required_wait *required)
{
    enum counter counter = 0;
    while (required->wait.count[counter] == NO_WAIT)
        counter++;
    return operation_words(analysis, required->origins[counter]);
}

void relate_required_wait(const struct analysis *analysis, struct finding *finding,
                          const struct required_wait *required, const char *label)
{
    for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
        if (required->wait.count[counter] != NO_WAIT)
            finding_relate(analysis, finding, whole_insn(required->origins[counter], label));
}
