/* Control flow before it is lowered. The lane masks that these pseudo-instructions name count as
 * read and written; their targets are left to the block's successors. */
#include "readers/stream/reader.h"

enum {
    MAX_MASKS = 3,
};

/* From LLVM's SIInstructions.td. */
static const struct control_pseudo {
    const char *name;
    enum op op;
    bool has_result;
} pseudos[] = {
    {"si_if", OP_DIVERGENT_BRANCH, true},
    {"si_else", OP_DIVERGENT_BRANCH, true},
    {"si_loop", OP_DIVERGENT_BRANCH, false},
    {"si_non_uniform_brcond_pseudo", OP_DIVERGENT_BRANCH, false},
    {"si_if_break", OP_OTHER, true},
    {"si_end_cf", OP_OTHER, false},
};

const struct control_pseudo *control_pseudo_named(struct span name)
{
    for (size_t i = 0; i < COUNT_OF(pseudos); i++)
        if (span_is_word(name, pseudos[i].name))
            return &pseudos[i];
    return NULL;
}

/* A lane mask is whatever a scalar move of either width can write. */
static bool parse_mask(struct stream_reader *reader, struct span text, struct operand *mask)
{
    for (unsigned bits = 32; bits <= 64; bits += 32) {
        struct parsed_insn move;
        struct syntax_error error;
        reader->scratch.count = 0;
        text_printf(reader->arena, &reader->scratch, "s_mov_b%u ", bits);
        text_append(reader->arena, &reader->scratch, text);
        text_append(reader->arena, &reader->scratch, span_of(", 0"));
        if (!syntax_parse(reader->syntax,
                          (struct span){reader->scratch.items, reader->scratch.count}, &move,
                          &error))
            continue;
        for (unsigned i = 0; i < move.insn.operand_count; i++)
            if (move.operands[i].role == ROLE_DST) {
                *mask = move.operands[i];
                return true;
            }
    }
    return false;
}

bool control_pseudo_parse(struct stream_reader *reader, const struct control_pseudo *pseudo,
                          struct span operands, struct parsed_insn *parsed,
                          struct syntax_error *error)
{
    bool branches = pseudo->op == OP_DIVERGENT_BRANCH;
    if (branches && !reader->in_blocks) {
        *error = (struct syntax_error){
            PROBLEM_UNSUPPORTED, "a divergent branch needs its successors; send `blocks`", {0}};
        return false;
    }
    *parsed = (struct parsed_insn){.insn = {.traits = T_PSEUDO, .op = pseudo->op}};
    parsed->insn.destination = NO_INSN;
    unsigned count = 0;
    while (operands.length) {
        const char *comma = memchr(operands.data, ',', operands.length);
        struct span text = comma ? span_between(operands.data, comma) : operands;
        if (count < MAX_MASKS && parse_mask(reader, text, &parsed->operands[count])) {
            count++;
        } else if (comma || !branches) {
            *error = (struct syntax_error){
                PROBLEM_BAD_OPERAND,
                "expected up to three lane masks in scalar registers, then a branch's label", text};
            return false;
        }
        operands = span_between(span_end(text), span_end(operands));
        take_char(&operands, ',');
    }
    /* A lone mask is the condition. */
    unsigned results = pseudo->has_result && count > 1;
    for (unsigned i = 0; i < count; i++) {
        struct operand *mask = &parsed->operands[i];
        mask->written = i < results;
        mask->read = !mask->written;
        mask->role = mask->written ? ROLE_DST : ROLE_SRC0 + i - results;
        mask->position = i;
    }
    parsed->insn.operand_count = (uint8_t)count;
    return true;
}
