/* Writes a machine instruction as assembly, by the shapes of model/isa.h, and parses that. So MIR
 * and assembly cannot disagree about what an instruction does. */
#include "readers/mir/reader.h"

/* From LLVM's SIDefines.h. */
enum {
    POLICY_BITS = 0x1f,
    POLICY_SWIZZLE = 8, /* Before gfx12. */
};

/* What is set in the instruction once it has been parsed. */
struct extras {
    int64_t policy;
    bool partial;
};

static bool has_operand(struct mir_reader *reader, unsigned index)
{
    const struct mir_instruction *instruction = &reader->instruction;
    return index < instruction->count ||
           mir_fail(reader, PROBLEM_BAD_OPERAND, instruction->text,
                    "too few operands: in LLVM " WAVELINT_LLVM_MAJOR
                    ", `%s` has more than %u explicit ones",
                    problems_quote(reader->arena, instruction->opcode), instruction->count);
}

static bool expected(struct mir_reader *reader, unsigned index, const char *what)
{
    struct span text = reader->instruction.operands[index];
    return mir_fail(reader, PROBLEM_BAD_OPERAND, text, "expected %s, not `%s`", what,
                    problems_quote(reader->arena, text));
}

bool mir_register_at(struct mir_reader *reader, unsigned index, struct mir_register *reg)
{
    *reg = (struct mir_register){.name = ""};
    return has_operand(reader, index) && (mir_register(reader->instruction.operands[index], reg) ||
                                          expected(reader, index, "a physical register"));
}

bool mir_integer_at(struct mir_reader *reader, unsigned index, int64_t *value)
{
    *value = 0;
    return has_operand(reader, index) &&
           (span_integer(reader->instruction.operands[index], value) ||
            expected(reader, index, "an integer"));
}

static void write_text(struct mir_reader *reader, struct span text)
{
    text_append(reader->arena, &reader->assembly, text);
}

static void note_position(struct mir_reader *reader, unsigned index)
{
    if (reader->position < POSITION_NONE)
        reader->origin.operands[reader->position++] = (uint8_t)(index + 1);
}

static bool is_symbolic(struct span text)
{
    return (text.length && text.data[0] && strchr("%@&<", text.data[0])) ||
           span_has_prefix(text, "target-");
}

static bool is_frame_index(struct span text)
{
    return span_has_prefix(text, "%stack.") || span_has_prefix(text, "%fixed-stack.");
}

/* Each was written as 0, but its value is not known before the frame is laid out. */
static void hide_frame_indices(struct mir_reader *reader, const struct insn *insn)
{
    struct operand *operands = reader->reading->program.operands.items + insn->operands;
    for (unsigned i = 0; i < insn->operand_count; i++) {
        unsigned position = operands[i].position;
        unsigned origin = position < POSITION_NONE ? reader->origin.operands[position] : 0;
        if (origin && is_frame_index(reader->instruction.operands[origin - 1]))
            operands[i].first = REG_OPAQUE;
    }
}

/* From LLVM 23 on, a wait names its counts: `.Vmcnt_1_Lgkmcnt_0`, `.VaSdst_0` or `.AllOff`. */
static bool write_counts(struct mir_reader *reader, unsigned index)
{
    enum {
        NO_WAIT = 0xffff,
        PAIRED_MAX = 0x3f,
    };
    static const struct {
        const char *name;
        const char *spelling; /* NULL if assembly has only a number, with the count at `shift`. */
        unsigned shift;
    } counters[] = {
        {"Vmcnt", "vmcnt", 0},
        {"Expcnt", "expcnt", 0},
        {"Lgkmcnt", "lgkmcnt", 0},
        {"VaVdst", "depctr_va_vdst", 0},
        {"VaSdst", "depctr_va_sdst", 0},
        {"VaSsrc", "depctr_va_ssrc", 0},
        {"VmVsrc", "depctr_vm_vsrc", 0},
        {"VaVcc", "depctr_va_vcc", 0},
        {"SaSdst", "depctr_sa_sdst", 0},
        {"HoldCnt", "depctr_hold_cnt", 0},
        {"Loadcnt", NULL, 8},
        {"Dscnt", NULL, 0},
    };
    struct span text = reader->instruction.operands[index];
    struct span rest = span_between(text.data + 1, span_end(text));
    uint32_t before = reader->assembly.count, bits = NO_WAIT;
    for (bool more = !span_is(rest, "AllOff"); more; more = rest.length) {
        struct span name = cut_item(&rest, "_"), digits = cut_item(&rest, "_");
        size_t row = 0;
        while (row < COUNT_OF(counters) && !span_is(name, counters[row].name))
            row++;
        uint32_t count;
        if (row == COUNT_OF(counters) || !cut_number(&digits, &count) || digits.length ||
            count > PAIRED_MAX)
            return expected(reader, index, "counts such as `.Vmcnt_0`");
        if (counters[row].spelling)
            text_printf(reader->arena, &reader->assembly, "%s(%u) ", counters[row].spelling, count);
        else
            bits &= ~((PAIRED_MAX - count) << counters[row].shift);
    }
    if (reader->assembly.count == before)
        text_printf(reader->arena, &reader->assembly, "%u", bits);
    return true;
}

static bool write_operand(struct mir_reader *reader, unsigned index)
{
    if (!has_operand(reader, index))
        return false;
    note_position(reader, index);
    struct span text = reader->instruction.operands[index];
    struct mir_register reg;
    int64_t value;
    if (span_has_prefix(text, "$")) {
        if (!mir_register_at(reader, index, &reg))
            return false;
        mir_register_write(reader->arena, &reader->assembly, reg);
    } else if (is_frame_index(text)) {
        reader->has_frame_index = true;
        write_text(reader, span_of("0"));
    } else if (span_has_prefix(text, ".id")) {
        write_text(reader, span_of("0")); /* No check needs s_delay_alu's hint. */
    } else if (span_has_prefix(text, ".")) {
        return write_counts(reader, index);
    } else if (is_symbolic(text)) {
        write_text(reader, span_of("symbol"));
    } else {
        if (!mir_integer_at(reader, index, &value))
            return false;
        text_printf(reader->arena, &reader->assembly, "%lld", (long long)value);
    }
    return true;
}

/* The operands are the target, four sources, `vm`, `compr` and the mask of enabled sources. */
static bool write_export(struct mir_reader *reader, unsigned index)
{
    int64_t target, compressed, enabled;
    if (!mir_integer_at(reader, index, &target) ||
        !mir_integer_at(reader, index + 6, &compressed) ||
        !mir_integer_at(reader, index + 7, &enabled))
        return false;
    note_position(reader, index);
    write_text(reader, span_of("null")); /* The real target is set afterwards. */
    for (unsigned i = 0; i < 4; i++) {
        write_text(reader, span_of(", "));
        if (!(enabled >> i & 1)) {
            note_position(reader, index + 1 + i);
            write_text(reader, span_of("off"));
        } else if (!write_operand(reader, index + 1 + (compressed ? i / 2 : i))) {
            return false;
        }
    }
    return true;
}

static bool write_word(struct mir_reader *reader, struct span word, struct extras *extras)
{
    size_t stem = strcspn(word.data, "%?!@^<> ");
    if (stem == word.length) {
        reader->position += reader->position < POSITION_NONE && !span_is(word, "::") &&
                            !span_has_prefix(word, "v_dual_");
        write_text(reader, word);
        return true;
    }
    char code = word.data[stem];
    struct span digits = span_between(word.data + stem + 1, span_end(word));
    uint32_t index;
    cut_number(&digits, &index);
    if (code == '@')
        return write_export(reader, index);
    if (code == '%' && !stem)
        return write_operand(reader, index);
    int64_t value;
    if (!mir_integer_at(reader, index, &value))
        return false;
    if (code == '^')
        extras->policy = value;
    else if (code == '<' || code == '>')
        extras->partial |= (value & (code == '<' ? MODIFIER_DST_OP_SEL : MODIFIER_OP_SEL)) != 0;
    else if (code == '!' && value)
        write_text(reader, (struct span){word.data, stem});
    else if (code == '%' || value)
        text_printf(reader->arena, &reader->assembly, "%.*s%lld", (int)stem, word.data,
                    (long long)value);
    return true;
}

bool mir_assemble(struct mir_reader *reader)
{
    struct parsed_insn parsed;
    struct syntax_error error;
    struct span text = {reader->assembly.items, reader->assembly.count};
    if (!syntax_parse(reader->syntax, text, &parsed, &error))
        return mir_fail(reader, error.kind, reader->instruction.text, "as assembly, `%s`: %s",
                        problems_quote(reader->arena, text), error.message);
    if (parsed.destination.length)
        parsed.insn.destination = NO_INSN;
    mir_append(reader, parsed.insn, parsed.operands);
    return true;
}

bool mir_lower(struct mir_reader *reader, const char *mnemonic, const char *shape)
{
    struct extras extras = {0};
    text_buffer *text = &reader->assembly;
    text->count = reader->position = 0;
    reader->has_frame_index = false;
    write_text(reader, span_of(mnemonic));
    size_t suffix = strcspn(shape, " ");
    write_text(reader, (struct span){shape, suffix});
    bool after_operand = false;
    const char *at = shape + suffix;
    while (*at) {
        struct span word = {at + 1, strcspn(at + 1, " =")};
        if (*span_end(word) == '=')
            break;
        at = span_end(word);
        bool pairs = span_is(word, "::") || span_has_prefix(word, "v_dual_");
        uint32_t before = text->count;
        write_text(reader, span_of(after_operand && !pairs ? ", " : " "));
        uint32_t start = text->count;
        if (!write_word(reader, word, &extras))
            return false;
        if (text->count == start)
            text->count = before;
        else
            after_operand = !pairs;
    }
    if (!mir_assemble(reader))
        return false;
    struct program *program = &reader->reading->program;
    struct insn *insn = &program->insns.items[program->insns.count - 1];
    /* gfx90a's write-back has the operand, but no room for it. */
    if (!(insn->traits & T_CACHE && target_in(&reader->target, GFX90A)))
        insn->policy |=
            extras.policy & POLICY_BITS & ~(target_in(&reader->target, GFX12) ? 0 : POLICY_SWIZZLE);
    insn->traits |= extras.partial ? T_PARTIAL_WRITE : 0;
    if (insn_has_modifiers(insn))
        mir_keep_modifiers(&reader->instruction, at, insn);
    if (reader->has_frame_index)
        hide_frame_indices(reader, insn);
    int64_t target;
    if (insn->traits & T_EXPORT && mir_integer_at(reader, 0, &target))
        insn->immediate = (int32_t)target;
    return true;
}

/* `IMAGE_SAMPLE_LZ_V4_V2_nsa_gfx10` is image_sample_lz. */
static const char *image_mnemonic(struct arena *arena, struct span opcode)
{
    size_t length = 0;
    for (struct span rest = opcode; rest.length; length = (size_t)(rest.data - opcode.data)) {
        struct span part = cut_item(&rest, "_");
        if (!part.length || (part.data[0] >= 'a' && part.data[0] <= 'z') ||
            span_is(part, "NORTN") ||
            (part.length > 1 && part.data[0] == 'V' && char_is_digit(part.data[1])))
            break;
    }
    char *name = arena_string(arena, (struct span){opcode.data, length ? length - 1 : 0});
    for (char *c = name; *c; c++)
        *c = ascii_lower(*c);
    return name;
}

/* The operands are the data, addresses, descriptors, then `dmask`, `dim` from gfx10 on, `unorm`
 * unless it is gfx12's encoding without a sampler, and the cache policy. */
bool mir_lower_image(struct mir_reader *reader)
{
    const struct mir_instruction *instruction = &reader->instruction;
    struct arena *arena = reader->arena;
    const char *mnemonic = image_mnemonic(arena, instruction->opcode);
    bool atomic = span_has_prefix(instruction->opcode, "IMAGE_ATOMIC");
    bool no_data = span_holds(instruction->opcode, "_nortn");
    unsigned first = no_data ? 0 : max_unsigned(instruction->results + atomic, 1), at = first;
    struct mir_register reg;
    while (at < instruction->count && mir_register(instruction->operands[at], &reg) &&
           reg_is_vector(reg.first))
        at++;

    text_buffer *text = &reader->assembly;
    text->count = reader->position = 0;
    text_printf(arena, text, "%s %s", mnemonic, no_data ? "off" : "");
    reader->position = no_data;
    if (!no_data && !write_operand(reader, 0))
        return false;
    bool list = at - first > 1;
    for (unsigned i = first; i < at; i++) {
        write_text(reader, span_of(list && i == first ? ", [" : ", "));
        reader->position = 1;
        if (!write_operand(reader, i))
            return false;
    }
    write_text(reader, span_of(list ? "]" : ""));
    if (list)
        reader->origin.operands[1] = 0;
    unsigned descriptors = 0;
    for (; at < instruction->count && span_has_prefix(instruction->operands[at], "$"); at++) {
        write_text(reader, span_of(", "));
        descriptors++;
        if (!write_operand(reader, at))
            return false;
    }
    bool unorm = !target_in(&reader->target, GFX12) || descriptors > 1 ||
                 span_has_prefix(instruction->opcode, "IMAGE_MSAA");
    int64_t policy = 0;
    if (!span_has_prefix(instruction->opcode, "IMAGE_BVH") &&
        !mir_integer_at(reader, at + 1 + target_in(&reader->target, GFX10_UP) + unorm, &policy))
        return false;
    if (atomic && instruction->results)
        write_text(reader,
                   span_of(target_in(&reader->target, GFX12) ? " th:TH_ATOMIC_RETURN" : " glc"));
    if (!mir_assemble(reader))
        return false;
    struct program *program = &reader->reading->program;
    program->insns.items[program->insns.count - 1].policy |= policy & POLICY_BITS;
    return true;
}
