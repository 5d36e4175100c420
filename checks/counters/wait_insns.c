/* Reading and writing wait instructions. Field layouts are from LLVM 22, AMDGPUBaseInfo.cpp. */
#include "checks/counters/counters.h"

#include "checks/placement.h"

/* Instructions that wait on one counter. */
static const struct {
    enum op op;
    enum counter counter;
} single_waits[] = {
    {OP_S_WAIT_LOADCNT, COUNTER_LOAD},     {OP_S_WAIT_DSCNT, COUNTER_DS},
    {OP_S_WAIT_KMCNT, COUNTER_KM},         {OP_S_WAIT_STORECNT, COUNTER_STORE},
    {OP_S_WAITCNT_VSCNT, COUNTER_STORE},   {OP_S_WAIT_XCNT, COUNTER_X},
    {OP_S_WAIT_SAMPLECNT, COUNTER_SAMPLE}, {OP_S_WAIT_BVHCNT, COUNTER_BVH},
    {OP_S_WAIT_EXPCNT, COUNTER_EXP},       {OP_S_WAIT_ASYNCCNT, COUNTER_ASYNC},
    {OP_S_WAIT_TENSORCNT, COUNTER_TENSOR}, {OP_S_WAITCNT_VMCNT, COUNTER_LOAD},
    {OP_S_WAITCNT_EXPCNT, COUNTER_EXP},    {OP_S_WAITCNT_LGKMCNT, COUNTER_DS},
};

static const struct {
    unsigned mask;
    const char *name;
} depctr_fields[] = {
    {0x0080, "hold_cnt"},        {DEPCTR_SA_SDST, "sa_sdst"}, {DEPCTR_VA_VDST, "va_vdst"},
    {DEPCTR_VA_SDST, "va_sdst"}, {DEPCTR_VA_SSRC, "va_ssrc"}, {DEPCTR_VA_VCC, "va_vcc"},
    {DEPCTR_VM_VSRC, "vm_vsrc"},
};

enum {
    LEGACY_COUNTERS = 1 << COUNTER_LOAD | 1 << COUNTER_EXP | 1 << COUNTER_DS
};

static unsigned field_of(unsigned encoding, unsigned mask)
{
    return (encoding & mask) >> __builtin_ctz(mask);
}

static unsigned with_field(unsigned encoding, unsigned mask, unsigned value)
{
    return (encoding & ~mask) | (value << __builtin_ctz(mask) & mask);
}

struct wait wait_for_nothing(void)
{
    struct wait wait;
    memset(&wait, NO_WAIT, sizeof wait);
    return wait;
}

/* A counter never exceeds its capacity, so a field of all ones waits for nothing. */
static bool set_field(const struct counters *counters, struct wait *wait, enum counter counter,
                      unsigned value)
{
    value &= counters->capacity[counter];
    if (value == counters->capacity[counter])
        return false;
    wait->count[counter] = (uint8_t)value;
    return true;
}

static bool read_waitcnt(const struct counters *counters, struct wait *wait, unsigned bits)
{
    bool old_layout = !(counters->families & (GFX11 | GFX12));
    unsigned vm = old_layout ? (bits & 15) | (bits >> 10 & 0x30) : bits >> 10;
    if (counters->families & GFX12) /* There, the old instruction waits for everything. */
        return memset(wait, 0, sizeof *wait);
    bool waits = set_field(counters, wait, COUNTER_LOAD, vm);
    waits |= set_field(counters, wait, COUNTER_EXP, old_layout ? bits >> 4 : bits);
    return set_field(counters, wait, COUNTER_DS, old_layout ? bits >> 8 : bits >> 4) || waits;
}

static bool read_single(const struct counters *counters, const struct program *program,
                        const struct insn *insn, struct wait *wait)
{
    /* gfx10's forms add an SGPR to the count, which can only weaken the wait. */
    FOR_EACH_OPERAND(operand, program, insn)
        if (operand->count && operand->role != ROLE_IMPLICIT)
            return false;
    for (size_t i = 0; i < COUNT_OF(single_waits); i++)
        if (single_waits[i].op == insn->op)
            return set_field(counters, wait, single_waits[i].counter, (unsigned)insn->immediate);
    return false;
}

bool wait_of(const struct counters *counters, const struct program *program,
             const struct insn *insn, struct wait *wait)
{
    unsigned bits = (unsigned)insn->immediate;
    bool waits = false;
    *wait = wait_for_nothing();
    switch (insn->op) {
    case OP_S_WAITCNT:
        return read_waitcnt(counters, wait, bits);
    case OP_S_WAIT_LOADCNT_DSCNT:
    case OP_S_WAIT_STORECNT_DSCNT:
        waits = set_field(counters, wait,
                          insn->op == OP_S_WAIT_LOADCNT_DSCNT ? COUNTER_LOAD : COUNTER_STORE,
                          bits >> 8);
        return set_field(counters, wait, COUNTER_DS, bits) || waits;
    case OP_S_WAIT_IDLE:
        *wait = (struct wait){0};
        return true;
    case OP_S_ALLOC_VGPR: /* RDNA4 manual, under S_ALLOC_VGPR. llc's chains rely on it. */
        *wait = (struct wait){.count[COUNTER_STORE] = NO_WAIT};
        return true;
    case OP_S_WAIT_ALU:
        waits = set_field(counters, wait, COUNTER_VA_VDST, field_of(bits, DEPCTR_VA_VDST));
        return set_field(counters, wait, COUNTER_VM_VSRC, field_of(bits, DEPCTR_VM_VSRC)) || waits;
    default:
        break;
    }
    if (insn->traits & T_INTERP)
        return set_field(counters, wait, COUNTER_EXP, bits);
    if (insn->traits & T_LDS_DIRECT) {
        waits = !(bits & LDS_DIRECT_WAIT_VM_VSRC) && set_field(counters, wait, COUNTER_VM_VSRC, 0);
        return set_field(counters, wait, COUNTER_VA_VDST, bits) || waits;
    }
    return insn->traits & T_WAIT && read_single(counters, program, insn, wait);
}

static const char *depctr_spelling(struct arena *arena, unsigned families, unsigned encoding)
{
    text_buffer text = {0};
    text_append(arena, &text, span_of(families & GFX12 ? "s_wait_alu" : "s_waitcnt_depctr"));
    /* gfx10.1 has no hold_cnt, the first field. */
    for (size_t i = families & GFX101 ? 1 : 0; i < COUNT_OF(depctr_fields); i++)
        if (~encoding & depctr_fields[i].mask)
            text_printf(arena, &text, " depctr_%s(%u)", depctr_fields[i].name,
                        field_of(encoding, depctr_fields[i].mask));
    return text.items;
}

static unsigned depctr_of(struct wait wait)
{
    unsigned encoding = with_field(DEPCTR_ALL, DEPCTR_VA_VDST, wait.count[COUNTER_VA_VDST]);
    return with_field(encoding, DEPCTR_VM_VSRC, wait.count[COUNTER_VM_VSRC]);
}

static uint8_t take(struct wait *wait, enum counter counter)
{
    uint8_t count = wait->count[counter];
    wait->count[counter] = NO_WAIT;
    return count;
}

/* The one instruction that can wait for several counters, and takes them out of `wait`. */
static void spell_combined(struct arena *arena, text_buffer *text, const struct counters *counters,
                           struct wait *wait)
{
    if (counters->families & GFX12) {
        enum counter other = wait->count[COUNTER_LOAD] == NO_WAIT ? COUNTER_STORE : COUNTER_LOAD;
        if (wait->count[other] != NO_WAIT && wait->count[COUNTER_DS] != NO_WAIT)
            text_printf(arena, text, "\ns_wait_%s_dscnt 0x%x", counter_name(counters, other),
                        take(wait, other) << 8 | take(wait, COUNTER_DS));
        return;
    }
    FOR_EACH_BIT(counter, LEGACY_COUNTERS)
        if (wait->count[counter] != NO_WAIT)
            text_printf(arena, text, "%s %s(%u)", text->count ? "" : "\ns_waitcnt",
                        counter_name(counters, counter), take(wait, counter));
}

const char *wait_spelling(struct arena *arena, const struct counters *counters, struct wait wait)
{
    text_buffer text = {0};
    spell_combined(arena, &text, counters, &wait);
    for (enum counter counter = 0; counter < COUNTER_FIRST_DEPCTR; counter++)
        if (wait.count[counter] != NO_WAIT)
            text_printf(arena, &text,
                        counters->families & GFX12 ? "\ns_wait_%s 0x%x"
                                                   : "\ns_waitcnt_%s null, 0x%x",
                        counter_name(counters, counter), wait.count[counter]);
    if (depctr_of(wait) != DEPCTR_ALL)
        text_printf(arena, &text, "\n%s",
                    depctr_spelling(arena, counters->families, depctr_of(wait)));
    return text.items ? text.items + 1 : "";
}

/* The wait just before `index` that every path to it runs, or NO_INSN. */
static uint32_t wait_before(const struct analysis *analysis, uint32_t index)
{
    if (!index || analysis_insn(analysis, index)->marks & MARK_LABEL)
        return NO_INSN;
    const struct insn *insn = analysis_insn(analysis, index - 1);
    return insn->traits & T_WAIT || insn->op == OP_S_WAIT_ALU ? index - 1 : NO_INSN;
}

/* More waits in a row than there are counters say nothing new. */
#define FOR_EACH_WAIT_BEFORE(at, analysis, index)                                                  \
    for (uint32_t(at) = wait_before(analysis, index);                                              \
         (at) != NO_INSN && (index) - (at) <= COUNTER_COUNT; (at) = wait_before(analysis, at))

static void add_depctr(const struct analysis *analysis, struct finding *finding, uint32_t index,
                       unsigned encoding)
{
    enum fix_action action = FIX_INSERT;
    FOR_EACH_WAIT_BEFORE(at, analysis, index) {
        const struct insn *insn = analysis_insn(analysis, at);
        if (insn->op != OP_S_WAIT_ALU)
            continue;
        for (size_t i = 0; i < COUNT_OF(depctr_fields); i++) {
            unsigned mask = depctr_fields[i].mask;
            encoding = (encoding & ~mask) |
                       min_unsigned(encoding & mask, (unsigned)insn->immediate & mask);
        }
        action = FIX_REPLACE;
        index = at;
        break;
    }
    finding_fix(analysis, finding, action, index,
                depctr_spelling(analysis->findings->arena, analysis->target->processor->families,
                                encoding));
}

void depctr_fix(const struct analysis *analysis, struct finding *finding, uint32_t index,
                unsigned encoding)
{
    index = place_outside_sequence(analysis, finding, index);
    offer_insertion(analysis, finding, index,
                    depctr_spelling(analysis->findings->arena,
                                    analysis->target->processor->families, encoding));
    add_depctr(analysis, finding, place_before_delay(analysis, index), encoding);
}

/* Moves into the wait at `at` as much of `needed` as leaves it one instruction. */
static void tighten(const struct analysis *analysis, const struct counters *counters,
                    struct finding *finding, uint32_t at, struct wait *needed)
{
    const struct insn *insn = analysis_insn(analysis, at);
    struct wait merged;
    if (insn->op == OP_S_WAIT_ALU ||
        (!wait_of(counters, analysis->program, insn, &merged) && insn->op != OP_S_WAITCNT))
        return;
    const char *tightened = NULL;
    for (enum counter counter = 0; counter < COUNTER_FIRST_DEPCTR; counter++) {
        if (needed->count[counter] >= merged.count[counter])
            continue;
        struct wait trial = merged;
        trial.count[counter] = needed->count[counter];
        const char *text = wait_spelling(analysis->findings->arena, counters, trial);
        if (strchr(text, '\n'))
            continue;
        merged = trial;
        tightened = text;
        needed->count[counter] = NO_WAIT;
    }
    if (tightened)
        finding_fix(analysis, finding, FIX_REPLACE, at, tightened);
}

/* The wait that does before `start` what `wait` does before `index`: what issues in between cannot
 * be left pending, as it has not begun. */
static struct wait moved_up(const struct analysis *analysis, const struct counters *counters,
                            struct wait wait, uint32_t start, uint32_t index)
{
    for (uint32_t at = start; at < index; at++) {
        uint64_t counted = BIT(COUNTER_VA_VDST) | BIT(COUNTER_VM_VSRC);
        FOR_EACH_BIT(queue, queues_joined(counters, analysis->program, at))
            counted |= BIT(counters->counter_of[queue]);
        if (analysis_insn(analysis, at)->traits & T_SALU)
            counted &= ~(BIT(COUNTER_VA_VDST) | BIT(COUNTER_VM_VSRC));
        for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
            if (counted & BIT(counter) && wait.count[counter] && wait.count[counter] != NO_WAIT)
                wait.count[counter]--;
    }
    return wait;
}

void finding_waits(const struct analysis *analysis, struct finding *finding, struct wait wait)
{
    struct wait *kept = ARENA_NEW(analysis->findings->arena, struct wait, 1);
    *kept = wait;
    finding->wait = kept;
}

void wait_fix(const struct analysis *analysis, struct finding *finding, uint32_t index,
              struct wait wait)
{
    struct arena *arena = analysis->findings->arena;
    struct counters counters = counters_of(analysis->target);
    const struct insn *insn = analysis_insn(analysis, index);
    if (index == finding->at.insn)
        finding_waits(analysis, finding, wait);
    uint32_t start = place_outside_sequence(analysis, finding, index);
    wait = moved_up(analysis, &counters, wait, start, index);
    offer_insertion(analysis, finding, start, wait_spelling(arena, &counters, wait));
    if (insn->traits & T_INTERP && counters.families & (GFX11 | GFX12) &&
        wait.count[COUNTER_EXP] != NO_WAIT)
        finding_fix(analysis, finding, FIX_MODIFIER, index,
                    arena_printf(arena, "wait_exp:%u", take(&wait, COUNTER_EXP)));
    index = place_before_delay(analysis, start);
    if (depctr_of(wait) != DEPCTR_ALL)
        add_depctr(analysis, finding, index, depctr_of(wait));
    wait.count[COUNTER_VA_VDST] = wait.count[COUNTER_VM_VSRC] = NO_WAIT;

    FOR_EACH_WAIT_BEFORE(at, analysis, index)
        tighten(analysis, &counters, finding, at, &wait);
    const char *rest = wait_spelling(arena, &counters, wait);
    if (*rest)
        finding_fix(analysis, finding, FIX_INSERT, index, rest);
}
