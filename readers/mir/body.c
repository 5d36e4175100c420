/* The blocks of one function, and the edges between them. */
#include "readers/mir/mir.h"
#include "readers/mir/reader.h"

struct block {
    bool states_successors;
    uint32_t first_reference; /* In body.references. */
};

/* A `%bb.N` in a list of successors, or in an instruction. */
struct reference {
    struct span text;
    uint32_t insn; /* NO_INSN in a list. */
};

struct body {
    struct mir_reader *reader;
    struct program *program;
    uint32_t first_block;      /* In program.stated_blocks. */
    struct name_table numbers; /* From a block's number to its first instruction. */
    VECTOR(struct block) blocks;
    VECTOR(struct reference) references;
    uint32_t waiting_allowances; /* The first that has no instruction yet. */
};

static struct stated_block *open_block(const struct body *body)
{
    return &body->program->stated_blocks.items[body->program->stated_blocks.count - 1];
}

static struct span block_number(struct span name)
{
    cut_through(&name, "bb.");
    struct span rest = name;
    uint32_t number;
    cut_number(&rest, &number);
    return span_between(name.data, rest.data);
}

static void close_block(struct body *body)
{
    if (!body->blocks.count)
        return;
    struct stated_block *block = open_block(body);
    if (block->first == body->program->insns.count)
        mir_append_pseudo(body->reader, OP_OTHER);
    block->end = body->program->insns.count;
    body->program->insns.items[block->first].marks |= MARK_LABEL;
}

static void start_block(struct body *body, struct span label)
{
    struct mir_reader *reader = body->reader;
    close_block(body);
    reader->origin = (struct mir_origin){.text = label};
    uint32_t first = body->program->insns.count;
    *VECTOR_PUSH(reader->arena, &body->program->stated_blocks) =
        (struct stated_block){.first = first};
    *VECTOR_PUSH(reader->arena, &body->blocks) = (struct block){false, body->references.count};
    struct span number = block_number(label);
    if (!span_has_prefix(label, "bb.") || !number.length)
        mir_fail(reader, PROBLEM_SYNTAX, label, "expected a block's label, such as `bb.0:`");
    else if (name_table_find(reader->arena, &body->numbers, number))
        mir_fail(reader, PROBLEM_SYNTAX, label, "a block with this number is already defined");
    else
        *(uint32_t *)name_table_get(reader->arena, &body->numbers, number, sizeof first) = first;
}

static void add_reference(struct body *body, struct span text, uint32_t insn)
{
    *VECTOR_PUSH(body->reader->arena, &body->references) = (struct reference){text, insn};
}

/* Then nothing is lost if it cannot be read. */
static bool states_no_intent(struct span opcode)
{
    return span_has_prefix(opcode, "INLINEASM") || span_has_prefix(opcode, "V_");
}

static void read_instruction(struct body *body, struct span text)
{
    struct mir_reader *reader = body->reader;
    struct reading *reading = reader->reading;
    uint32_t first = body->program->insns.count;
    reader->origin = (struct mir_origin){.text = text};
    mir_split(text, &reader->instruction);
    uint32_t problems = reading->problems.count;
    if (!mir_read_instruction(reader))
        mir_append_pseudo(reader, OP_UNREAD);
    if (reader->options->is_intent && states_no_intent(reader->instruction.opcode))
        reading->problems.count = problems;
    uint32_t end = body->program->insns.count;
    if (first == end)
        return;
    /* Addresses must fit 32 bits, too. */
    if (++reading->instruction_count > reader->options->max_instructions ||
        end > reader->options->max_instructions || end > UINT32_MAX / 64)
        problems_add_too_long(reading, mir_place(reader, text), reader->options->max_instructions);
    open_block(body)->divergent |= body->program->insns.items[first].op == OP_DIVERGENT_BRANCH;
    for (unsigned i = 0; i < reader->instruction.count; i++)
        if (span_has_prefix(reader->instruction.operands[i], "%bb."))
            add_reference(body, reader->instruction.operands[i], first);
    for (; body->waiting_allowances < reading->allowances.count; body->waiting_allowances++) {
        reading->allowances.items[body->waiting_allowances].first = first;
        reading->allowances.items[body->waiting_allowances].end = end;
    }
}

/* Settings were taken in before the target was chosen. */
static void read_allowances(struct mir_reader *reader, struct span line)
{
    uint32_t here = reader->reading->program.insns.count;
    const remark_list *remarks = mir_remarks(reader, line);
    FOR_EACH(const struct remark, remark, remarks) {
        struct annotation annotation;
        if (annotation_read(reader->arena, remark, &annotation))
            continue;
        for (uint32_t i = 0; i < annotation.rules.count; i++)
            *VECTOR_PUSH(reader->arena, &reader->reading->allowances) = (struct allowance){
                here, here, annotation.rules.items[i], mir_place(reader, remark->comment)};
    }
}

static void read_line(struct body *body, struct span line)
{
    read_allowances(body->reader, line);
    struct span code = cut_item(&line, ";");
    if (code.length && (span_end(code)[-1] == '{' || span_end(code)[-1] == '}'))
        code = span_trimmed((struct span){code.data, code.length - 1}); /* Of a bundle. */
    if (!code.length)
        return;
    if (span_has_prefix(code, "bb.") || !body->blocks.count)
        start_block(body, code);
    if (cut_prefix(&code, "successors:")) {
        body->blocks.items[body->blocks.count - 1].states_successors = true;
        for (code = span_trimmed(code); code.length;)
            add_reference(body, cut_item(&code, ","), NO_INSN);
    } else if (!span_has_prefix(code, "bb.") && !span_has_prefix(code, "liveins:")) {
        read_instruction(body, code);
    }
}

static bool falls_through(const struct insn *last)
{
    return last->op != OP_S_BRANCH && last->op != OP_S_ENDPGM && last->op != OP_S_SETPC &&
           last->op != OP_S_RFE && last->op != OP_S_ADD_PC;
}

/* As for LLVM, a block without a list leads to the blocks that it names, and perhaps the next. */
static void link_block(struct body *body, uint32_t index)
{
    struct mir_reader *reader = body->reader;
    struct program *program = body->program;
    const struct block *block = &body->blocks.items[index];
    struct stated_block *stated = &program->stated_blocks.items[body->first_block + index];
    bool last = index + 1 == body->blocks.count;
    stated->successors = program->stated_successors.count;
    uint32_t end = last ? body->references.count : block[1].first_reference;
    for (uint32_t i = block->first_reference; i < end; i++) {
        const struct reference *reference = &body->references.items[i];
        const uint32_t *first =
            name_table_find(reader->arena, &body->numbers, block_number(reference->text));
        if (!first) {
            mir_fail(reader, PROBLEM_UNRESOLVED_JUMP, reference->text,
                     "`%s` is no block of this function",
                     problems_quote(reader->arena, reference->text));
            continue;
        }
        if (reference->insn != NO_INSN && program->insns.items[reference->insn].traits & T_CONTROL)
            program->insns.items[reference->insn].destination = *first;
        if (reference->insn == NO_INSN || !block->states_successors)
            *VECTOR_PUSH(reader->arena, &program->stated_successors) = *first;
    }
    if (!block->states_successors && !last &&
        falls_through(&program->insns.items[stated->end - 1]) &&
        !span_has_prefix(reader->map->origins.items[stated->end - 1].text, "SI_RETURN_TO_EPILOG"))
        *VECTOR_PUSH(reader->arena, &program->stated_successors) = stated->end;
    stated->successor_count = program->stated_successors.count - stated->successors;
}

/* Takes in the settings among the comments, and refuses virtual registers. */
static bool survey(struct mir_reader *reader, const struct mir_function *function)
{
    struct span virtual = {0};
    FOR_EACH(const struct span, line, &function->lines) {
        guard_spend(reader->arena->guard, 1);
        const remark_list *remarks = mir_remarks(reader, *line);
        FOR_EACH(const struct remark, remark, remarks)
            mir_read_remark(reader, remark);
        struct span rest = *line, code = cut_item(&rest, ";");
        if (!virtual.data)
            virtual = mir_virtual_register(code);
    }
    if (virtual.data && reader->options->is_intent)
        return mir_fail(
            reader, PROBLEM_UNMATCHED_INTENT, virtual,
            "the intent of `%s` is from before register allocation; " HOW_TO_MAKE_INTENT,
            problems_quote(reader->arena, function->name));
    return !virtual.data ||
           mir_fail(reader, PROBLEM_UNSUPPORTED, virtual,
                    "`%s` has virtual registers and was not checked; stop llc after register "
                    "allocation, as with `-stop-after=branch-relaxation`",
                    problems_quote(reader->arena, function->name));
}

/* Whether the IR function has fences, and the legalizer has taken them from the machine's. */
static bool has_lost_fences(const struct mir_reader *reader, const struct mir_function *function)
{
    unsigned scopes = 0;
    for (unsigned ordering = 0; reader->source && ordering <= ORDERING_SEQ_CST; ordering++)
        scopes |= reader->source->fence_scopes[ordering];
    for (uint32_t i = 0; scopes && i < function->lines.count; i++)
        if (span_holds(function->lines.items[i], "ATOMIC_FENCE"))
            return false;
    return scopes;
}

void mir_read_function(struct mir_reader *reader, const struct mir_function *function)
{
    struct reading *reading = reader->reading;
    struct program *program = &reading->program;
    reader->source = name_table_find(reader->arena, &reader->module.functions, function->name);
    if (!survey(reader, function) || !mir_choose_target(reader, function))
        return;
    if (reader->options->is_intent && has_lost_fences(reader, function))
        mir_fail(reader, PROBLEM_UNMATCHED_INTENT, function->name,
                 "the intent of `%s` has lost its fences; " HOW_TO_MAKE_INTENT,
                 problems_quote(reader->arena, function->name));
    struct body body = {.reader = reader,
                        .program = program,
                        .first_block = program->stated_blocks.count,
                        .waiting_allowances = reading->allowances.count};
    uint32_t first = program->insns.count;
    for (uint32_t i = 0; i < function->lines.count && !problems_stopped(reading); i++) {
        guard_spend(reader->arena->guard, 10);
        read_line(&body, function->lines.items[i]);
    }
    close_block(&body);
    for (uint32_t i = 0; i < body.blocks.count && !problems_stopped(reading); i++)
        link_block(&body, i);
    enum function_kind kind = function->kind;
    if (reader->source)
        kind = reader->source->is_entry || kind == FUNCTION_KERNEL ? FUNCTION_KERNEL
                                                                   : FUNCTION_CALLABLE;
    const char *name = arena_string(reader->arena, function->name);
    if (body.blocks.count)
        *VECTOR_PUSH(reader->arena, &program->functions) = (struct function){
            .name = name,
            .kind = kind,
            .first = first,
            .end = program->insns.count,
            .target = reader->target,
            .launch = reader->launch,
            .kernel = kind == FUNCTION_KERNEL ? mir_record_kernel(reader, function, name) : NULL};
}
