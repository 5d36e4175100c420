/* Turns a statement and the form that it matched into an instruction. */
#include "readers/syntax/constraints.h"
#include "readers/syntax/statement.h"

enum {
    SINGLE_ENCODINGS = (1 << ENCODING_DUAL_X) - 1,
    NO_EXPORT_WAIT = 7,
};

struct syntax {
    struct arena *arena;
    const struct processor *processor;
    const struct symbol_source *symbols;
    enum dialect dialect;
    bool capital_registers; /* An instruction could be read only with such. */
    struct spelling *spellings[SPELLING_BUCKETS];
};

struct builder {
    struct scanner *scanner;
    struct parsed_insn *parsed;
    unsigned count;              /* Of operands. */
    unsigned position;           /* Of the statement's first token. */
    const struct token *literal; /* The one that an instruction may have. */
};

struct syntax *syntax_new(struct arena *arena, const struct processor *processor,
                          const struct symbol_source *symbols)
{
    struct syntax *syntax = ARENA_NEW(arena, struct syntax, 1);
    syntax->arena = arena;
    syntax->processor = processor;
    syntax->symbols = symbols;
    return syntax;
}

void syntax_set_dialect(struct syntax *syntax, enum dialect dialect)
{
    syntax->dialect = dialect;
}

static inline void add_operand(struct builder *builder, struct operand operand)
{
    builder->parsed->operands[builder->count++] = operand;
}

static void add_implicit_read(struct builder *builder, unsigned first, unsigned count)
{
    for (unsigned i = 0; i < builder->count; i++) {
        struct operand other = builder->parsed->operands[i];
        if (other.first == first && other.role == ROLE_IMPLICIT && other.read)
            return;
    }
    add_operand(builder, (struct operand){.first = first,
                                          .count = count,
                                          .halves = HALF_BOTH,
                                          .read = 1,
                                          .role = ROLE_IMPLICIT,
                                          .position = POSITION_NONE});
}

static bool same_literal(const struct token *a, const struct token *b)
{
    if (a->kind != TOKEN_DEFERRED && b->kind != TOKEN_DEFERRED)
        return a->literal == b->literal;
    return a->kind == b->kind && a->expression.length == b->expression.length &&
           !memcmp(a->expression.data, b->expression.data, a->expression.length);
}

static bool add_literal(struct builder *builder, const struct token *token)
{
    struct parsed_insn *parsed = builder->parsed;
    if (token->first == REG_LITERAL || token->first == REG_HIGH_LITERAL)
        parsed->insn.literal = (uint32_t)token->literal;
    if (!token->literal_bytes)
        return true;
    if (builder->literal && !same_literal(builder->literal, token))
        return scan_fail(builder->scanner, token->text,
                         "an instruction has room for only one literal");
    if (!builder->literal || builder->literal->literal_bytes < token->literal_bytes)
        builder->literal = token;
    if (token->kind == TOKEN_DEFERRED)
        parsed->deferred = token->expression;
    return true;
}

static void add_field(struct parsed_insn *parsed, const struct isa_slot *slot,
                      const struct token *token)
{
    switch (slot->value) {
    case VALUE_LABEL:
        parsed->destination = token->text;
        break;
    case VALUE_IGNORED:
    case VALUE_ATTRIBUTE:
    case VALUE_PARAMETER:
        break;
    case VALUE_IMMEDIATE16:
        parsed->insn.immediate = (uint16_t)token->value;
        break;
    default:
        parsed->insn.immediate = (int32_t)token->value;
    }
}

static void add_address_list(struct builder *builder, const struct statement *statement,
                             const struct isa_form *form, struct operand operand)
{
    enum {
        RAY_ORIGIN = 2,
        RAY_DIRECTION = 3,
        ADDRESSES_PER_WORD = 4
    };
    struct insn *insn = &builder->parsed->insn;
    for (unsigned i = 0; i < statement->member_count; i++) {
        operand.first = statement->members[i].first;
        operand.count = statement->members[i].count;
        add_operand(builder, operand);
        if (form->flags & FORM_MOVES_RAY && (i == RAY_ORIGIN || i == RAY_DIRECTION)) {
            struct operand moved = operand;
            moved.role = ROLE_DST2;
            moved.read = 0;
            moved.written = 1;
            add_operand(builder, moved);
        }
    }
    if (statement->member_count > 1)
        insn->traits |= T_NSA;
    if (!scan_on(builder->scanner, GFX12))
        insn->size += 4 * ((statement->member_count + ADDRESSES_PER_WORD - 2) / ADDRESSES_PER_WORD);
}

static inline bool add_explicit(struct builder *builder, const struct statement *statement,
                                const struct isa_form *form)
{
    for (unsigned i = 0; i < statement->token_count; i++) {
        const struct token *token = &statement->tokens[i];
        const struct isa_slot *slot = isa_slot(form, i);
        struct operand operand = slot->operand;
        operand.position = builder->position + i;
        if (token->kind != TOKEN_REGISTER) {
            if (slot->value >= VALUE_IMMEDIATE16) {
                add_field(builder->parsed, slot, token);
                continue;
            }
            if (token->kind == TOKEN_LIST) {
                add_address_list(builder, statement, form, operand);
                continue;
            }
            if (!add_literal(builder, token))
                return false;
        }
        operand.first = token->first;
        operand.count = token->count;
        /* In a 64-bit operand the low half's name stands for both halves. */
        if (token->first == REG_FLAT_SCRATCH_BASE && !(slot->widths & 1))
            operand.count = 2;
        if (token->halves != HALF_BOTH)
            operand.halves = token->halves;
        add_operand(builder, operand);
    }
    builder->position += statement->token_count;
    return true;
}

static inline void add_implicit(struct builder *builder, const struct statement *statement,
                                const struct isa_form *form)
{
    for (unsigned i = 0; i < form->implicit_count; i++)
        add_operand(builder, isa_slot(form, form->explicit_count + i)->operand);
    if (statement->flags & TOKEN_TESTS_VCC)
        add_implicit_read(builder, REG_VCC, 2);
    if (statement->flags & TOKEN_TESTS_EXEC)
        add_implicit_read(builder, REG_EXEC, 2);
}

static void apply_modifiers(struct builder *builder, const struct statement *statement,
                            const struct isa_form *form)
{
    const struct modifiers *modifiers = &statement->modifiers;
    struct insn *insn = &builder->parsed->insn;
    insn->immediate |= modifiers->immediate;
    insn->policy = modifiers->policy;
    if (modifiers->groups & GROUP_GDS) {
        insn->traits |= T_GDS;
        add_implicit_read(builder, REG_M0, 1);
    }
    if ((control_or(statement, CONTROL_OP_SEL, 0) & form->partial_op_sel) ||
        (modifiers->groups & GROUP_BYTE_SEL && form->flags & FORM_BYTE_RESULT))
        insn->traits |= T_PARTIAL_WRITE;
    unsigned part = control_or(statement, CONTROL_DST_SEL, SDWA_DWORD);
    if (part == SDWA_DWORD)
        return;
    insn->traits |=
        T_PARTIAL_WRITE | (part == SDWA_BYTE_0 || part == SDWA_WORD_0 ? T_LOW_PART_WRITE : 0);
    if (control_or(statement, CONTROL_DST_UNUSED, SDWA_UNUSED_PRESERVE) == SDWA_UNUSED_PRESERVE)
        builder->parsed->operands[0].read = 1;
}

/* An encoding that lacks a wait field behaves as if it asked for no wait. */
static void fill_absent_waits(const struct scanner *scanner, struct insn *insn)
{
    if (insn->traits & T_INTERP && !scan_on(scanner, GFX11 | GFX12))
        insn->immediate = NO_EXPORT_WAIT;
    if (insn->traits & T_LDS_DIRECT && scan_on(scanner, GFX11))
        insn->immediate |= LDS_DIRECT_WAIT_VM_VSRC;
}

static inline void start_insn(struct parsed_insn *parsed, const struct statement *statement,
                              const struct isa_form *form)
{
    parsed->insn = (struct insn){.traits = form->traits,
                                 .mnemonic = statement->spelling->mnemonic,
                                 .op = form->op,
                                 .size = form->size,
                                 .passes = form->passes};
    parsed->destination = parsed->deferred = (struct span){0};
}

static inline void finish_insn(const struct builder *builder)
{
    builder->parsed->insn.operand_count = builder->count;
    if (builder->literal)
        builder->parsed->insn.size += builder->literal->literal_bytes;
}

/* `halves` holds a second statement only for a pair. */
static inline bool meets_constraints(struct scanner *scanner, const struct statement *halves,
                                     const struct parsed_insn *parsed)
{
    struct violation violation =
        constraints_check(scanner->processor, &parsed->insn, parsed->operands);
    if (!violation.message || scanner->dialect == DIALECT_PADDING)
        return true;
    struct span where = scan_since(scanner, halves->name.data);
    bool second = violation.position >= halves->token_count;
    if (violation.position != POSITION_NONE)
        where = halves[second].tokens[violation.position - (second ? halves->token_count : 0)].text;
    return scan_fail(scanner, where, "%s", violation.message);
}

/* A scalar memory offset of 0 may be left out, also before modifiers. */
static const struct isa_form *match_with_offset(const struct scanner *scanner,
                                                struct statement *statement)
{
    const struct spelling *spelling = statement->spelling;
    if (!spelling->form_count || !(spelling->forms[0]->traits & T_SMEM) ||
        !statement->modifiers.groups || statement->token_count + 1U != spelling->most_tokens)
        return NULL;
    statement->tokens[statement->token_count++] = (struct token){.text = statement->name,
                                                                 .kind = TOKEN_INTEGER,
                                                                 .needs = ACCEPTS_NUMBER,
                                                                 .widths = (uint32_t)ANY_WIDTH,
                                                                 .halves = HALF_BOTH};
    const struct isa_form *form = match_form(scanner->processor, statement, SINGLE_ENCODINGS);
    statement->token_count -= !form;
    return form;
}

static bool build_single(struct scanner *scanner, struct statement *statement,
                         struct parsed_insn *parsed)
{
    const struct isa_form *form = match_form(scanner->processor, statement, SINGLE_ENCODINGS);
    if (!form)
        form = match_with_offset(scanner, statement);
    if (!form)
        return explain_mismatch(scanner, statement, SINGLE_ENCODINGS);
    struct builder builder = {.scanner = scanner, .parsed = parsed};
    start_insn(parsed, statement, form);
    if (!add_explicit(&builder, statement, form))
        return false;
    add_implicit(&builder, statement, form);
    if (statement->modifiers.groups)
        apply_modifiers(&builder, statement, form);
    if ((statement->modifiers.groups || statement->flags || form->traits & T_SDWA) &&
        insn_has_modifiers(&parsed->insn))
        keep_alu_modifiers(statement, form, &parsed->insn);
    if (form->flags & FORM_MAY_RETURN)
        parsed->operands[0].written = (statement->modifiers.groups & GROUP_RETURN) != 0;
    if (form->traits & (T_INTERP | T_LDS_DIRECT))
        fill_absent_waits(scanner, &parsed->insn);
    finish_insn(&builder);
    return meets_constraints(scanner, statement, parsed);
}

static bool match_pair(const struct scanner *scanner, struct statement *halves, enum encoding x,
                       const struct isa_form **forms)
{
    for (unsigned i = 0; i < 2; i++) {
        forms[i] = match_form(scanner->processor, &halves[i], 1U << (x + i));
        if (!forms[i])
            return false;
    }
    return true;
}

static bool explain_pair(struct scanner *scanner, struct statement *halves)
{
    const unsigned x = 1 << ENCODING_DUAL_X | 1 << ENCODING_DUAL3_X;
    for (unsigned i = 0; i < 2; i++)
        if (!match_form(scanner->processor, &halves[i], x << i))
            return explain_mismatch(scanner, &halves[i], x << i);
    return scan_fail(scanner, scan_since(scanner, halves[0].name.data),
                     "no encoding holds both halves of this pair");
}

static bool join_halves(struct scanner *scanner, const struct statement *halves,
                        const struct isa_form *const *forms, struct parsed_insn *parsed)
{
    struct builder builder = {.scanner = scanner, .parsed = parsed};
    start_insn(parsed, &halves[0], forms[0]);
    parsed->insn.traits |= forms[1]->traits;
    modifier_field_set(&parsed->insn.modifiers, PLAIN_Y_MNEMONIC, halves[1].spelling->mnemonic);
    for (unsigned i = 0; i < 2; i++) {
        if (!add_explicit(&builder, &halves[i], forms[i]))
            return false;
        add_implicit(&builder, &halves[i], forms[i]);
        if (halves[i].modifiers.groups || halves[i].flags)
            keep_alu_modifiers(&halves[i], forms[i], &parsed->insn);
    }
    finish_insn(&builder);
    return true;
}

/* VOPD3 has a bit for negation, and none for an absolute value. */
static bool lacks_absolute_values(struct scanner *scanner, const struct statement *halves)
{
    for (const struct statement *half = halves; half < halves + 2; half++)
        for (unsigned i = 0; i < half->token_count; i++)
            if (half->tokens[i].flags & TOKEN_ABSOLUTE)
                return scan_fail(scanner, half->tokens[i].text, "a pair takes no absolute value");
    return true;
}

/* LLVM 22 takes their operands for others in VOPD3, so it cannot say which registers they allow. */
static bool holds_dot_product(const struct statement *halves)
{
    return span_starts_with_word(halves[0].name, "v_dual_dot2acc") ||
           span_starts_with_word(halves[1].name, "v_dual_dot2acc");
}

/* The assembler takes the short encoding where the registers suit it. */
static bool build_pair(struct scanner *scanner, struct statement *halves,
                       struct parsed_insn *parsed)
{
    const struct isa_form *forms[2];
    bool is_short = match_pair(scanner, halves, ENCODING_DUAL_X, forms);
    if (is_short && !join_halves(scanner, halves, forms, parsed))
        return false;
    if (is_short && meets_constraints(scanner, halves, parsed))
        return true;
    if (!match_pair(scanner, halves, ENCODING_DUAL3_X, forms))
        return !is_short && explain_pair(scanner, halves);
    return lacks_absolute_values(scanner, halves) && join_halves(scanner, halves, forms, parsed) &&
           (holds_dot_product(halves) || meets_constraints(scanner, halves, parsed));
}

static inline bool read_statement(struct scanner *scanner, struct spelling **spellings,
                                  struct statement *statement)
{
    scan_peek(scanner);
    const char *start = scanner->at;
    statement->spelling = read_spelling(scanner, spellings);
    statement->name = scan_since(scanner, start);
    return statement->spelling && read_operands(scanner, statement);
}

static inline bool parse(struct syntax *syntax, struct scanner *scanner, struct parsed_insn *parsed)
{
    struct statement halves[2];
    if (!read_statement(scanner, syntax->spellings, &halves[0]))
        return false;
    if (scanner->at == scanner->end)
        return build_single(scanner, &halves[0], parsed);
    scanner->at += strlen("::");
    if (!read_statement(scanner, syntax->spellings, &halves[1]))
        return false;
    if (scanner->at < scanner->end)
        return scan_expected(scanner, "the end of the pair");
    return build_pair(scanner, halves, parsed);
}

static bool names_register(const struct parsed_insn *parsed)
{
    for (unsigned i = 0; i < parsed->insn.operand_count; i++)
        if (parsed->operands[i].count && parsed->operands[i].position != POSITION_NONE)
            return true;
    return false;
}

/* To llvm-mc `V2` and `VCC` are symbols. Its reading holds wherever there is one, unless the
 * instruction is all in capitals, an earlier one has shown that the author means registers, or the
 * input has no symbols. */
__attribute__((cold)) static bool settle_capitals(struct syntax *syntax, struct scanner scanner,
                                                  struct span text, bool read,
                                                  struct parsed_insn *parsed)
{
    if (read && (syntax->capital_registers || !syntax->symbols))
        return true;
    struct parsed_insn other;
    struct syntax_error unused;
    scanner.at = text.data;
    scanner.error = &unused;
    scanner.capitals_are_symbols = true;
    if (parse(syntax, &scanner, &other) &&
        (!read || ascii_lower(text.data[0]) == text.data[0] || names_register(&other))) {
        *parsed = other;
        parsed->may_mean_register = read;
        return true;
    }
    syntax->capital_registers |= read;
    return read;
}

void syntax_prefer_registers(struct syntax *syntax)
{
    syntax->capital_registers = true;
}

bool syntax_parse(struct syntax *syntax, struct span text, struct parsed_insn *parsed,
                  struct syntax_error *error)
{
    struct scanner scanner = {.at = text.data,
                              .end = span_end(text),
                              .arena = syntax->arena,
                              .processor = syntax->processor,
                              .symbols = syntax->symbols,
                              .error = error,
                              .dialect = syntax->dialect};
    bool read = parse(syntax, &scanner, parsed);
    parsed->may_mean_register = false;
    return scanner.met_capitals ? settle_capitals(syntax, scanner, text, read, parsed) : read;
}

struct span syntax_operand_span(struct arena *arena, const struct processor *processor,
                                struct span text, unsigned position)
{
    struct spelling *spellings[SPELLING_BUCKETS] = {0};
    struct syntax_error error;
    struct scanner scanner = {.at = text.data,
                              .end = span_end(text),
                              .arena = arena,
                              .processor = processor,
                              .error = &error,
                              .locating = true};
    while (position < POSITION_NONE) {
        struct statement statement = {0};
        bool read = read_statement(&scanner, spellings, &statement);
        if (position < statement.token_count)
            return statement.tokens[position].text;
        if (!read || scanner.at == scanner.end)
            break;
        position -= statement.token_count;
        scanner.at += strlen("::");
    }
    return text;
}
