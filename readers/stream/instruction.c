/* One instruction of a stream. An object is first written out as assembly, so that both forms go
 * through the same parser and a diagnostic has a line to show. */
#include "readers/comments/annotation.h"
#include "readers/stream/reader.h"

static void report(struct stream_reader *reader, enum problem kind, struct span where,
                   const char *message)
{
    struct span marked = where.data ? where : reader->sent.text;
    problems_add(reader->reading, kind, stream_place(reader->map, &reader->sent, marked), message);
}

/* Reports the refusal, if there is one, on the whole instruction. */
static bool accepted(struct stream_reader *reader, enum problem kind, const char *refusal)
{
    if (refusal)
        report(reader, kind, reader->sent.text, refusal);
    return !refusal;
}

static void append(struct stream_reader *reader, struct insn *insn, const struct operand *operands)
{
    struct section_offset *here = &reader->symbols.here;
    insn->address = here->address;
    insn->marks = reader->after_label ? MARK_LABEL : 0;
    program_append(&reader->reading->program, insn, operands);
    *VECTOR_PUSH(reader->arena, &reader->map->sent) = reader->sent;
    reader->after_label = false;
    here->insn++;
    /* The size of what is unread is unknown, but what follows has another address. */
    here->address += insn->op == OP_UNREAD ? 4 : insn->size;
}

void stream_append_pseudo(struct stream_reader *reader, enum op op)
{
    append(reader, &(struct insn){.traits = T_PSEUDO, .op = op}, NULL);
}

static void write_value(struct arena *arena, text_buffer *text, const json_t *value)
{
    if (json_is_string(value)) {
        text_append(arena, text, string_span(value));
    } else if (json_is_integer(value)) {
        text_printf(arena, text, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    } else {
        uint32_t start = text->count;
        text_printf(arena, text, "%.17g", json_real_value(value));
        if (!strpbrk(text->items + start, ".e")) /* 1.0 is not the integer 1. */
            text_append(arena, text, span_of(".0"));
    }
}

static void write_list(struct arena *arena, text_buffer *text, const json_t *list,
                       const char *separator)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        guard_spend(arena->guard, 1);
        text_append(arena, text, span_of(i ? separator : " "));
        write_value(arena, text, json_array_get(list, i));
    }
}

/* These two set reader->sent.text, and are false when it is not worth parsing. */
static bool take_object(struct stream_reader *reader, const json_t *item)
{
    struct arena *arena = reader->arena;
    const json_t *location = json_object_get(item, "location");
    if (location &&
        accepted(reader, PROBLEM_SYNTAX, shape_refusal(arena, location, OBJECT_LOCATION)))
        reader->sent.location = location;
    if (!accepted(reader, PROBLEM_SYNTAX, shape_refusal(arena, item, OBJECT_INSTRUCTION)))
        return false;
    text_buffer *text = &reader->scratch;
    text->count = 0;
    write_value(arena, text, json_object_get(item, "op"));
    write_list(arena, text, json_object_get(item, "operands"), ", ");
    write_list(arena, text, json_object_get(item, "modifiers"), " ");
    const char *copy = arena_string(arena, (struct span){text->items, text->count});
    const char *end = copy + text->count;
    reader->sent.text = span_between(skip_spacing(copy, end), end);
    if (memchr(copy, '*', text->count)) /* It may hold a block comment. */
        statement_scan(arena, copy, end, &reader->statement);
    return true;
}

static bool take_string(struct stream_reader *reader, const json_t *item)
{
    struct span text = string_span(item);
    const char *end = span_end(text);
    const char *rest = statement_scan(reader->arena, text.data, end, &reader->statement);
    reader->sent.text = reader->statement.code;
    while (rest < end && (char_is_blank(*rest) || char_ends_line(*rest)))
        rest++;
    if (reader->statement.unclosed_comment)
        return accepted(reader, PROBLEM_SYNTAX, "the comment has no closing `*/`");
    return accepted(reader, PROBLEM_SYNTAX,
                    rest < end ? "a string holds one line; send a whole file as `text`" : NULL);
}

/* What is valid in a file but is no instruction. */
static const char *refuse_statement(struct span text, struct span name, struct span rest)
{
    if (!text.length)
        return "expected an instruction";
    if (name.length && take_char(&rest, ':'))
        return "a label is an item of its own: {\"label\": \"name\"}";
    return text.data[0] == '.' ? "a stream takes no directives; send a whole file as `text`" : NULL;
}

static bool parse(struct stream_reader *reader, struct span name, struct span rest)
{
    struct span text = reader->sent.text;
    if (!accepted(reader, PROBLEM_SYNTAX, refuse_statement(text, name, rest)))
        return false;
    struct parsed_insn parsed;
    struct syntax_error error;
    const struct control_pseudo *pseudo = control_pseudo_named(name);
    if (!(pseudo ? control_pseudo_parse(reader, pseudo, rest, &parsed, &error)
                 : syntax_parse(reader->syntax, text, &parsed, &error))) {
        report(reader, error.kind, error.where, error.message);
        return false;
    }
    if (reader->diverged && !(parsed.insn.traits & T_CONTROL))
        return accepted(reader, PROBLEM_SYNTAX,
                        "only a branch may follow a divergent branch in its block");
    reader->diverged |= parsed.insn.op == OP_DIVERGENT_BRANCH;
    links_add(&reader->links, &reader->symbols, &parsed);
    append(reader, &parsed.insn, parsed.operands);
    return true;
}

/* Hands the words of a `memory` object to `apply`. Returns NULL, or what is wrong. */
static const char *read_memory(struct program *program, const json_t *memory,
                               const char *(*apply)(struct program *, const struct intent_words *))
{
    const struct intent_words words = {
        .ordering = string_span(json_object_get(memory, "ordering")),
        .failure = string_span(json_object_get(memory, "failure")),
        .scope = string_span(json_object_get(memory, "scope")),
        .space = string_span(json_object_get(memory, "space")),
    };
    const char *refusal = shape_refusal(program->arena, memory, OBJECT_MEMORY);
    return refusal ? refusal : apply(program, &words);
}

static const char *read_fence(struct stream_reader *reader, struct span rest, const json_t *memory)
{
    stream_append_pseudo(reader, OP_OTHER);
    if (rest.length || !memory)
        return "a fence is {\"op\": \"atomic_fence\", \"memory\": {\"ordering\": ..., \"scope\": "
               "...}}";
    return read_memory(&reader->reading->program, memory, annotation_make_fence);
}

static const char *read_remark(struct stream_reader *reader, const struct remark *remark)
{
    struct reading *reading = reader->reading;
    struct annotation annotation;
    const char *error = annotation_read(reader->arena, remark, &annotation);
    if (error)
        return error;
    if (annotation.kind == ANNOTATION_ACCESS)
        return annotation_set_intent(&reading->program, &annotation.words);
    if (annotation.kind != ANNOTATION_ALLOW)
        return "in a stream the target, the launch and the convention are parameters, and a fence "
               "is an `atomic_fence` item";
    uint32_t end = reading->program.insns.count;
    struct place place = stream_place(reader->map, &reader->sent, reader->sent.text);
    for (uint32_t i = 0; i < annotation.rules.count; i++)
        *VECTOR_PUSH(reader->arena, &reading->allowances) =
            (struct allowance){end - 1, end, annotation.rules.items[i], place};
    return NULL;
}

void stream_read_instruction(struct stream_reader *reader, const json_t *item)
{
    reader->statement.remarks.count = 0;
    if (!(json_is_string(item) ? take_string : take_object)(reader, item)) {
        stream_append_pseudo(reader, OP_UNREAD);
        return;
    }
    const json_t *memory = json_object_get(item, "memory");
    struct span rest = reader->sent.text, name = take_name(&rest);
    bool fence = span_is_word(name, "atomic_fence");
    if (fence && !accepted(reader, PROBLEM_BAD_ANNOTATION, read_fence(reader, rest, memory)))
        return;
    if (!fence && !parse(reader, name, rest))
        stream_append_pseudo(reader, OP_UNREAD);
    if (!fence && memory)
        accepted(reader, PROBLEM_BAD_ANNOTATION,
                 read_memory(&reader->reading->program, memory, annotation_set_intent));
    FOR_EACH(const struct remark, remark, &reader->statement.remarks)
        accepted(reader, PROBLEM_BAD_ANNOTATION, read_remark(reader, remark));
}
