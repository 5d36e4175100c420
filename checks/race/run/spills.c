#include "checks/race/run/spills.h"

#include "model/isa.h"

enum {
    NAMED_VGPRS = 256, /* Before gfx1250. */
};

static struct spill words_moved(const struct analysis *analysis, const struct insn *insn)
{
    const char *name = isa_mnemonic_name(insn->mnemonic);
    const struct operand *data = NULL;
    FOR_EACH_OPERAND(operand, analysis->program, insn) {
        if (operand->role == ROLE_DST || operand->role == ROLE_DATA)
            data = operand;
        else if (operand->count && operand->role != ROLE_IMPLICIT)
            return (struct spill){0};
    }
    bool has_banks = target_in(analysis->target, GFX125);
    unsigned first = has_banks ? REG_AGPR : REG_VGPR + NAMED_VGPRS,
             end = has_banks ? REG_END : REG_AGPR;
    unsigned slot = first + (unsigned)insn->immediate / 4;
    bool has_words = strstr(name, "dword") || strstr(name, "_b32") || (data && data->count > 1);
    if (!data || !has_words || strstr(name, "block") || insn->immediate % 4 ||
        insn->immediate < 0 || slot + data->count > end)
        return (struct spill){0};
    return insn->traits & T_STORE ? (struct spill){slot, data->first, data->count}
                                  : (struct spill){data->first, slot, data->count};
}

bool spills_can_be_followed(const struct analysis *analysis)
{
    if (!(analysis->traits & T_SCRATCH) || analysis->traits & T_FLAT)
        return false;
    FOR_EACH(const struct node, node, &analysis->flow->lane_graph.nodes) {
        for (uint32_t index = node->first; index < node->end; index++) {
            const struct insn *insn = analysis_insn(analysis, index);
            if (insn->traits & T_SCRATCH && insn->traits & T_STORE &&
                !words_moved(analysis, insn).count)
                return false;
        }
        if (node->exit == EXIT_CALL)
            return false;
    }
    return true;
}

struct spill spill_of(const struct run_plan *plan, const struct insn *insn)
{
    return insn->traits & T_SCRATCH && plan->follows_spills ? words_moved(plan->analysis, insn)
                                                            : (struct spill){0};
}

void spill_move(struct wave *wave, struct spill spill)
{
    struct mask exec = wave_mask(wave, REG_EXEC);
    for (unsigned i = 0; i < spill.count; i++) {
        const struct lanes *from = &wave->vectors[spill.from + i - REG_VGPR];
        wave_write_lanes(wave, spill.to + i, from->values, lanes_known(from, exec), exec);
    }
}
