#include "engine/causes.h"

#include <strings.h>

#include "engine/races.h"
#include "model/isa.h"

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

/* Text and the object made of it differ in fences and in padding. */
static bool is_hashed(const struct insn *insn)
{
    return !(insn->traits & T_PSEUDO) && (insn->op != OP_S_NOP || insn->immediate) &&
           insn->op != OP_S_CODE_END;
}

/* They differ in relocated constants too, so of the operands only registers count. */
static uint64_t hash_function(const struct program *program, const struct function *function)
{
    uint64_t hash =
        hash_text(hash_text(HASH_START, function->name), function->target.processor->name);
    for (uint32_t index = function->first; index < function->end; index++) {
        const struct insn *insn = &program->insns.items[index];
        if (!is_hashed(insn))
            continue;
        uint64_t word = insn->mnemonic;
        FOR_EACH_OPERAND(operand, program, insn)
            word = word * 2053 + (operand->count ? operand->first : 0);
        hash = hash_on(hash, word + (insn->traits & T_WAIT || insn->op == OP_S_NOP
                                         ? (uint64_t)insn->immediate << 40
                                         : 0));
    }
    return hash;
}

static uint64_t code_id_of(struct cause_namer *namer, uint32_t index)
{
    const struct function *function = program_function_of(namer->program, index);
    if (!function->name || !function->target.processor)
        return 0;
    if (function != namer->function)
        namer->function_hash = hash_function(namer->program, function);
    if (function != namer->function || index < namer->counted_to) {
        namer->counted_to = function->first;
        namer->ordinal = 0;
    }
    namer->function = function;
    for (; namer->counted_to < index; namer->counted_to++)
        namer->ordinal += is_hashed(&namer->program->insns.items[namer->counted_to]);
    return hash_on(namer->function_hash, namer->ordinal);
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
    return hash_on(hash_text(hash, file ? file : ""), line);
}

void name_cause(struct cause_namer *namer, const struct finding *finding,
                struct diagnostic *diagnostic)
{
    const struct place *place = &diagnostic->place;
    const struct source_frame *frame = users_frame(place->source);
    const char *first = finding->related.count ? opcode_of(namer, diagnostic->cause) : "";
    const char *second = opcode_of(namer, finding->at.insn);
    diagnostic->pattern = *first ? arena_printf(namer->arena, "%s -> %s", first, second) : second;
    diagnostic->code_id = code_id_of(namer, finding->at.insn);
    uint64_t rule = hash_text(HASH_START, finding->rule->id);
    if (rule_is_race(finding->rule) && finding->rule->severity == SEVERITY_NOTE)
        diagnostic->cause_id = rule; /* Where a search fell short says nothing of that code. */
    else if (frame)
        diagnostic->cause_id = hash_line(rule, frame->file, frame->line);
    else if (place->expanded_from)
        diagnostic->cause_id = hash_line(rule, place->file, place->line);
    else
        diagnostic->cause_id = hash_text(hash_text(rule, newest_name(first)), newest_name(second));
}
