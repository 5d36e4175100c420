#include "engine/causes.h"

#include <strings.h>

#include "base/search.h"
#include "engine/races.h"
#include "model/isa.h"
#include "readers/source/frames.h"

enum {
    LONGEST_ADDRESS_SUM = 4, /* Instructions after an s_getpc. */
    LONGEST_STRETCH = 4096,  /* From an LDS read to its use. */
};

/* FNV-1a, a word at a time. It only has to tell apart code that was not made to collide. */
#define HASH_START UINT64_C(0xcbf29ce484222325)

static uint64_t hash_on(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * UINT64_C(0x100000001b3);
    return hash ^ hash >> 32;
}

static uint64_t hash_text(uint64_t hash, const char *text)
{
    do
        hash = hash_on(hash, (unsigned char)*text);
    while (*text++);
    return hash;
}

/* Text has fences that its object lacks, and none of its padding. A nop still shows in the
 * addresses of what follows. */
static bool is_hashed(const struct insn *insn)
{
    return !(insn->traits & T_PSEUDO) && insn->op != OP_S_CODE_END &&
           (insn->op != OP_S_NOP || insn->immediate);
}

static uint64_t hash_function(const struct program *program, const struct function *function)
{
    uint64_t hash =
        hash_text(hash_text(HASH_START, function->name), function->target.processor->name);
    uint32_t start = program->insns.items[function->first].address;
    unsigned relocated = 0; /* Instructions to come whose literals the linker may have filled in. */
    for (uint32_t index = function->first; index < function->end; index++) {
        const struct insn *insn = &program->insns.items[index];
        if (!is_hashed(insn))
            continue;
        hash = hash_on(hash, (uint64_t)(insn->address - start) << 16 | insn->mnemonic);
        hash = hash_on(hash, insn->traits & T_CONTROL
                                 ? 0
                                 : (uint64_t)insn->policy << 32 | (uint32_t)insn->immediate);
        FOR_EACH_OPERAND(operand, program, insn)
            if (operand->count || !relocated)
                hash =
                    hash_on(hash, operand->first == REG_LITERAL ? insn->literal : operand->first);
        relocated = insn->op == OP_S_GETPC ? LONGEST_ADDRESS_SUM : relocated - (relocated > 0);
    }
    return hash;
}

static uint64_t code_id_of(struct cause_namer *namer, uint32_t index)
{
    const struct insn *insns = namer->program->insns.items;
    const struct function *function = program_function_of(namer->program, index);
    if (!function->name || !function->target.processor)
        return 0;
    if (function != namer->function)
        namer->function_hash = hash_function(namer->program, function);
    namer->function = function;
    return hash_on(namer->function_hash, insns[index].address - insns[function->first].address);
}

static const char *opcode_of(const struct cause_namer *namer, uint32_t index)
{
    const struct insn *insn = &namer->program->insns.items[index];
    if (insn->traits & T_PSEUDO || insn->op == OP_UNREAD)
        return insn->op == OP_FENCE ? "fence" : "pseudo";
    return isa_mnemonic_name(insn->mnemonic);
}

/* gfx11 renamed many instructions, and gfx12 still takes the old names. */
static const char *newest_name(const char *opcode)
{
    const struct processor *newest = processors;
    while (!(newest->families & GFX120))
        newest++;
    const struct isa_mnemonic *mnemonic = isa_find_mnemonic(opcode, isa_set_of(newest));
    return mnemonic ? mnemonic->name : opcode;
}

/* Each line of assembly is one instruction, so it would be a cause of its own. */
static bool is_assembly(const char *file)
{
    const char *suffix = strrchr(file, '.');
    return suffix && (!strcasecmp(suffix, ".s") || !strcasecmp(suffix, ".asm") ||
                      !strcasecmp(suffix, ".inc"));
}

/* The innermost frame outside libraries, or else the innermost of all; NULL without a source. */
static const struct source_frame *users_frame(const struct source_frame *innermost)
{
    const struct source_frame *frame = innermost;
    while (frame && frame->in_library)
        frame = frame->caller;
    frame = frame ? frame : innermost;
    return frame && !(is_assembly(frame->file) && !innermost->caller) ? frame : NULL;
}

static uint64_t hash_line(uint64_t hash, const char *file, uint32_t line)
{
    return hash_on(hash_text(hash, file), line);
}

/* Files in different folders reach one include by different ways. */
static const char *plain_path(struct cause_namer *namer, const char *file)
{
    const char **path =
        name_table_get(namer->arena, &namer->plain_paths, span_of(file), sizeof(char *));
    return *path = *path ? *path : source_path(namer->arena, NULL, file);
}

void name_cause(struct cause_namer *namer, const struct finding *finding,
                struct diagnostic *diagnostic)
{
    const struct place *place = &diagnostic->place;
    const struct source_frame *frame = users_frame(place->source);
    /* What a `state/` finding relates to is a consequence, not a cause. */
    const char *first = finding->related.count && !rule_is_in(finding->rule, "state")
                            ? opcode_of(namer, diagnostic->cause)
                            : "";
    const char *second = opcode_of(namer, finding->at.insn);
    diagnostic->pattern = *first ? arena_printf(namer->arena, "%s -> %s", first, second) : second;
    diagnostic->code_id = code_id_of(namer, finding->at.insn);
    uint64_t rule = hash_text(HASH_START, finding->rule->id);
    if (rule_is_race(finding->rule) && finding->rule->severity == SEVERITY_NOTE)
        diagnostic->cause_id = rule; /* Where a search fell short says nothing of that code. */
    else if (frame)
        diagnostic->cause_id = hash_line(rule, frame->file, frame->line);
    else if (place->expanded_from)
        diagnostic->cause_id =
            hash_line(rule, plain_path(namer, place->file ? place->file : ""), place->line);
    else
        diagnostic->cause_id = hash_text(hash_text(rule, newest_name(first)), newest_name(second));
}

/* The error whose wait would end the race's LDS read, or a later one, in the same block. */
static const struct diagnostic *curing_wait(const struct program *program,
                                            const struct diagnostic *race,
                                            const struct diagnostic *all, uint32_t count)
{
    const struct insn *insns = program->insns.items;
    uint32_t read = race->cause, end = read + 1, at;
    if ((insns[read].traits & (T_DS | T_LOAD)) != (T_DS | T_LOAD))
        return NULL;
    while (end < program->insns.count && end - read < LONGEST_STRETCH &&
           !(insns[end].traits & T_CONTROL))
        end++;
    BISECT(at, count, all[at].insn <= read);
    for (; at < count && all[at].insn < end; at++)
        if (rule_is_in(all[at].rule, "wait") && all[at].severity == SEVERITY_ERROR &&
            !all[at].witness && all[at].cause >= read && all[at].cause < all[at].insn &&
            insns[all[at].cause].traits & T_DS)
            return &all[at];
    return NULL;
}

/* The last barrier that the first wave arrives at before the second wave's access, and before which
 * a wait would so end the race; NO_INSN if the two accesses have none between them. */
static uint32_t parting_barrier(const struct witness *witness)
{
    uint32_t passed = 0, barrier = NO_INSN;
    FOR_EACH(const struct moment, moment, &witness->sides[1].timeline) {
        if (moment->kind == MOMENT_ACCESS)
            break;
        passed = moment->kind == MOMENT_SIGNAL ? passed : moment->barrier;
    }
    bool accessed = false;
    FOR_EACH(const struct moment, moment, &witness->sides[0].timeline) {
        if (accessed && (moment->kind == MOMENT_BARRIER || moment->kind == MOMENT_SIGNAL) &&
            moment->barrier <= passed)
            barrier = moment->insn;
        accessed |= moment->kind == MOMENT_ACCESS;
    }
    return barrier;
}

void share_causes(const struct program *program, struct diagnostic *diagnostics, uint32_t count)
{
    for (struct diagnostic *race = diagnostics; race != diagnostics + count; race++) {
        const struct diagnostic *wait = race->witness && rule_is_race(race->rule)
                                            ? curing_wait(program, race, diagnostics, count)
                                            : NULL;
        uint32_t barrier = wait ? parting_barrier(race->witness) : NO_INSN;
        if (barrier != NO_INSN && (barrier > wait->insn || barrier < race->cause))
            race->cause_id = wait->cause_id;
    }
}
