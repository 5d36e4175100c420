/* Words and fixes for the hazards of the tables. */
#include "checks/hazard/hazard.h"
#include "checks/placement.h"

static const struct {
    uint32_t events;
    unsigned depctr_fields; /* To be zero. */
    const char *text;
} remedies[] = {
    [REMEDY_S_NOP] = {0},
    [REMEDY_V_NOP] = {.events = EVENT_VALU},
    [REMEDY_REAL_VALU] = {.events = EVENT_VALU | EVENT_REAL_VALU},
    [REMEDY_PLAIN_SALU] = {.events = EVENT_PLAIN_SALU, .text = "s_mov_b32 null, 0"},
    [REMEDY_VSCNT] = {.events = EVENT_VSCNT_ZERO | EVENT_COUNTER_WAIT,
                      .text = "s_waitcnt_vscnt null, 0x0"},
    [REMEDY_PRIORITY] = {.events = EVENT_HIGH_PRIORITY, .text = "s_setprio 2"},
    [REMEDY_REWRITE_VCC] = {.text = "s_mov_b64 vcc, vcc"},
    [REMEDY_SA_SDST] = {.events = EVENT_SA_SDST_ZERO, DEPCTR_SA_SDST},
    [REMEDY_SDST] = {.events = EVENT_SA_SDST_ZERO | EVENT_SDST_ZERO,
                     DEPCTR_SA_SDST | DEPCTR_VA_SDST},
    [REMEDY_VA_VDST] = {.events = EVENT_VA_VDST_ZERO, DEPCTR_VA_VDST},
    [REMEDY_VM_VSRC] = {.events = EVENT_VM_VSRC_ZERO, DEPCTR_VM_VSRC},
    [REMEDY_DEPCTR_ZERO] = {.events = EVENT_DEPCTR_ZERO, .text = "s_wait_alu 0"},
    [REMEDY_IDLE] = {.events = EVENT_IDLE | EVENT_DEPCTR_ZERO, .text = "s_wait_idle"},
    [REMEDY_LONE_VMEM] = {.events = EVENT_VMEM | EVENT_VALU, .text = "global_wb\nv_nop"},
    [REMEDY_OWN_VA_VDST] = {0},
};

uint32_t remedy_events(enum remedy remedy)
{
    return remedies[remedy].events;
}

static const char *plural(unsigned count)
{
    return count == 1 ? "" : "s";
}

static const char *s_nops(struct arena *arena, unsigned count, unsigned longest)
{
    text_buffer text = {0};
    for (unsigned states; count; count -= states) {
        states = min_unsigned(count, longest);
        text_printf(arena, &text, "%ss_nop %u", text.count ? "\n" : "", states - 1);
    }
    return text.items;
}

static void fix_with_s_nops(const struct hazard_pair *pair, struct finding *finding,
                            unsigned lacking, bool may_edit_neighbour)
{
    const struct analysis *analysis = pair->analysis;
    struct arena *arena = analysis->findings->arena;
    unsigned longest = longest_nop(analysis->target);
    const char *text = s_nops(arena, lacking, longest);
    uint32_t index = place_outside_sequence(analysis, finding, pair->second_index);
    offer_insertion(analysis, finding, index, text);
    index = place_before_delay(analysis, index);
    const struct insn *next = analysis_insn(analysis, index);
    if (may_edit_neighbour && index && !(next->marks & MARK_LABEL) && next[-1].op == OP_S_NOP) {
        unsigned total = wait_states_of(analysis->target, next - 1) + lacking;
        if (total <= longest) {
            finding_fix(analysis, finding, FIX_REPLACE, index - 1, s_nops(arena, total, longest));
            return;
        }
    }
    if (lacking > longest)
        finding_note(analysis, finding,
                     "one `s_nop` holds at most %u wait states, so the fix needs more than one",
                     longest);
    finding_fix(analysis, finding, FIX_INSERT, index, text);
}

static const char *v_nops(struct arena *arena, unsigned count)
{
    text_buffer text = {0};
    while (count--)
        text_append(arena, &text, span_of(count ? "v_nop\n" : "v_nop"));
    return text.items;
}

/* A VALU instruction without effect. A move could cross gfx1250's register banks. */
static const char *harmless_valu(const struct hazard_pair *pair)
{
    const struct analysis *analysis = pair->analysis;
    FOR_EACH_OPERAND(operand, analysis->program, pair->second)
        if (operand->read && reg_is_vector(operand->first) && !target_in(analysis->target, GFX125))
            return arena_printf(analysis->findings->arena, "v_mov_b32 v%u, v%u",
                                operand->first - REG_VGPR, operand->first - REG_VGPR);
    return "v_cmp_eq_u32_e64 null, 0, 0";
}

static void add_fix(const struct hazard_pair *pair, struct finding *finding, unsigned lacking,
                    bool may_edit_neighbour)
{
    const struct analysis *analysis = pair->analysis;
    struct arena *arena = analysis->findings->arena;
    enum remedy remedy = pair->hazard->remedy;
    uint32_t index = pair->second_index;
    bool gfx12 = target_in(analysis->target, GFX12);
    if (remedy == REMEDY_S_NOP)
        fix_with_s_nops(pair, finding, lacking, may_edit_neighbour);
    else if (remedy == REMEDY_V_NOP)
        insertion_fix(analysis, finding, index, v_nops(arena, lacking));
    else if (remedy == REMEDY_REAL_VALU)
        insertion_fix(analysis, finding, index, harmless_valu(pair));
    else if (remedy == REMEDY_OWN_VA_VDST)
        finding_fix(
            analysis, finding, FIX_MODIFIER, index,
            arena_printf(arena, gfx12 ? "wait_va_vdst:%u" : "wait_vdst:%u", safe_va_vdst(pair)));
    else if (remedy == REMEDY_VM_VSRC && gfx12 && pair->second->traits & T_LDS_DIRECT)
        finding_fix(analysis, finding, FIX_MODIFIER, index, "wait_vm_vsrc:0");
    else if (remedies[remedy].text)
        insertion_fix(analysis, finding, index, remedies[remedy].text);
    else
        depctr_fix(analysis, finding, index, DEPCTR_ALL & ~remedies[remedy].depctr_fields);
}

static struct mention mention_first(const struct hazard_pair *pair)
{
    struct operand_filter operands = pair->hazard->first.operands;
    if (pair->first && operands.access)
        FOR_EACH_OPERAND(operand, pair->analysis->program, pair->first)
            if (operand_matches(operands, *operand) &&
                operand_covers(*operand, pair->reg, pair->reg_count))
                return (struct mention){
                    pair->first_index, operand->position,
                    operands.access & WRITES && operand->written ? "written here" : "read here"};
    return (struct mention){pair->first_index, POSITION_NONE, "the hazard starts here"};
}

static const char *message_of(const struct hazard_pair *pair)
{
    const struct analysis *analysis = pair->analysis;
    const char *message = pair->hazard->message;
    if (message[0] != ' ')
        return message;
    const char *name =
        pair->operand.count
            ? shared_registers(analysis, pair->operand, pair->reg, pair->reg_count)
            : reg_name(analysis->findings->arena, pair->reg, pair->reg_count, HALF_BOTH);
    return arena_printf(analysis->findings->arena, "`%s`%s", name, message);
}

/* Wait states are cycles, which AMD's manuals count across any jump. For the other hazards the
 * only source is LLVM, and it takes a call or a return to be enough. */
static void note_crossing(const struct hazard_pair *pair, struct finding *finding)
{
    const struct analysis *analysis = pair->analysis;
    if (!pair->first || program_function_of(analysis->program, pair->first_index) ==
                            program_function_of(analysis->program, pair->second_index))
        return;
    finding_note(analysis, finding, "the hazard crosses a call or return, where LLVM does not pad");
    if (pair->hazard->clock != CLOCK_WAIT_STATES)
        finding->severity = SEVERITY_WARNING;
}

void report_hazard(const struct rule *rule, const struct hazard_pair *pair, unsigned distance,
                   bool may_edit_neighbour)
{
    const struct analysis *analysis = pair->analysis;
    enum remedy remedy = pair->hazard->remedy;
    unsigned lacking = distance - pair->age;
    const char *unit = remedy == REMEDY_S_NOP ? "wait state" : "VALU instruction";
    bool counted = remedy == REMEDY_S_NOP || remedy == REMEDY_V_NOP;
    const char *label = counted ? arena_printf(analysis->findings->arena, "%u %s%s too early",
                                               lacking, unit, plural(lacking))
                                : "hardware does not wait here";
    struct finding *finding = analysis_report(
        analysis, rule, (struct mention){pair->second_index, pair->operand.position, label}, "%s",
        message_of(pair));
    finding->demand = lacking;
    finding_relate(analysis, finding, mention_first(pair));
    if (counted)
        finding_note(analysis, finding, "%s needs %u %s%s in between; the shortest path has %u",
                     analysis->target->processor->name, distance, unit, plural(distance),
                     pair->age);
    if (pair->elapsed >= distance)
        finding_note(analysis, finding,
                     "the MFMAs in between take the time of at least %u wait states, so only "
                     "`--strict` reports this",
                     pair->elapsed);
    if (pair->note)
        finding_note(analysis, finding, "%s", pair->note);
    finding_dispute(analysis, finding, pair->disputed);
    if (pair->in_doubt)
        finding->severity = SEVERITY_WARNING;
    note_crossing(pair, finding);
    add_fix(pair, finding, lacking, may_edit_neighbour);
}
