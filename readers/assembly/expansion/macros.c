/* Macros and repetitions: their bodies, their parameters, and the frames that they start. */
#include "readers/assembly/reader.h"
#include "readers/text/spans.h"

struct macro {
    bool defined;
    struct mentioned body;
    VECTOR(struct parameter) parameters;
    uint64_t expansions;
};

enum block {
    BLOCK_MACRO,
    BLOCK_REPETITION,
};

static bool opens(enum block block, struct span word)
{
    if (block == BLOCK_MACRO)
        return span_is_word(word, ".macro");
    return span_is_word(word, ".rept") || span_is_word(word, ".rep") ||
           span_is_word(word, ".irp") || span_is_word(word, ".irpc");
}

static bool closes(enum block block, struct span word)
{
    if (block == BLOCK_MACRO)
        return span_is_word(word, ".endm") || span_is_word(word, ".endmacro");
    return span_is_word(word, ".endr");
}

/* Moves past the block that the present statement opens. */
static bool take_body(struct reader *reader, enum block block, struct mentioned *body)
{
    struct source_statement *statement = &reader->expansion.body_statement;
    const char *start = reader->at;
    for (size_t depth = 1; reader->at != reader->end;) {
        const char *line = reader->at;
        guard_spend(reader->arena->guard, 1);
        reader->at = statement_scan(reader->arena, line, reader->end, statement);
        frames_spend(reader, 1 + (size_t)(reader->at - line) / BYTES_PER_STEP);
        struct span code = statement->code;
        if (!code.length || code.data[0] != '.')
            continue;
        struct span word = take_name(&code);
        depth += opens(block, word);
        if (closes(block, word) && !--depth) {
            *body = reader_mention(reader, span_between(start, line));
            FOR_EACH(const struct remark, remark, &statement->remarks)
                reader_report(reader, PROBLEM_BAD_ANNOTATION, remark->comment,
                              "the line that closes a block takes no `wavelint:` comment; give it "
                              "a line of its own");
            return true;
        }
    }
    reader_report(reader, PROBLEM_SYNTAX, reader->statement.code, "this has no `%s`",
                  block == BLOCK_MACRO ? ".endm" : ".endr");
    return false;
}

static struct span keep(struct reader *reader, struct span value)
{
    frames_keep(reader, value.length + sizeof(struct parameter));
    return value.length ? (struct span){arena_string(reader->arena, value), value.length} : value;
}

static uint32_t parameter_named(struct reader *reader, const struct macro *macro, struct span name)
{
    uint32_t i = 0;
    for (; i < macro->parameters.count; i++) {
        struct span known = macro->parameters.items[i].name;
        if (span_equals(known, name))
            break;
    }
    guard_spend(reader->arena->guard, i);
    return i;
}

static bool take_parameter(struct reader *reader, struct span *text, struct macro *macro)
{
    struct span written = *text;
    struct parameter parameter = {.name = take_name(text)};
    uint32_t count = macro->parameters.count;
    const char *error = NULL;
    if (take_char(text, ':')) {
        struct span qualifier = take_name(text);
        parameter.required = span_is_word(qualifier, "req");
        parameter.variadic = span_is_word(qualifier, "vararg");
        if (!parameter.required && !parameter.variadic)
            error = "a parameter may be `:req` or `:vararg`";
    }
    if (!parameter.name.length)
        error = "expected a parameter's name";
    else if (parameter_named(reader, macro, parameter.name) < count)
        error = "the macro already has a parameter of this name";
    else if (count && macro->parameters.items[count - 1].variadic)
        error = "no parameter can follow one that is `:vararg`";
    if (error) {
        reader_report(reader, PROBLEM_SYNTAX, written, "%s", error);
        return false;
    }
    if (!take_char(text, '='))
        take_char(text, ',');
    else if (!argument_take(reader, text, false, &parameter.fallback))
        return false;
    parameter.fallback = keep(reader, parameter.fallback);
    *VECTOR_PUSH(reader->arena, &macro->parameters) = parameter;
    return true;
}

void read_macro(struct reader *reader, struct span arguments)
{
    struct macro macro = {.defined = true};
    struct span name = take_name(&arguments);
    take_char(&arguments, ',');
    reader->expansion.upsets++;
    if (!take_body(reader, BLOCK_MACRO, &macro.body))
        return;
    if (!name.length) {
        reader_report(reader, PROBLEM_SYNTAX, reader->statement.code, "expected a macro's name");
        return;
    }
    arguments_start(reader, arguments);
    while (arguments.length)
        if (!take_parameter(reader, &arguments, &macro))
            return;
    struct macro *slot =
        name_table_get(reader->arena, &reader->expansion.macros, name, sizeof macro);
    if (slot->defined)
        reader_report(reader, PROBLEM_SYNTAX, name, "the macro `%s` is already defined",
                      problems_quote(reader->arena, name));
    else
        *slot = macro;
}

static struct macro *macro_named(struct reader *reader, struct span name)
{
    struct macro *macro = name_table_find(reader->arena, &reader->expansion.macros, name);
    return macro && macro->defined ? macro : NULL;
}

bool is_disabled_invocation(struct reader *reader, struct span text)
{
    return text.length && macro_named(reader, take_name(&text)) &&
           (span_holds(text, ";") || span_holds(text, "//") || span_holds(text, "/*"));
}

void read_purge_macro(struct reader *reader, struct span arguments)
{
    struct span name = take_name(&arguments);
    struct macro *macro = macro_named(reader, name);
    reader->expansion.upsets++;
    if (macro)
        macro->defined = false;
    else
        reader_report(reader, PROBLEM_SYNTAX, reader->statement.code, "there is no macro `%s`",
                      problems_quote(reader->arena, name));
}

void read_alternate_macros(struct reader *reader, struct span arguments)
{
    (void)arguments;
    reader->expansion.alternate = true;
}

void read_plain_macros(struct reader *reader, struct span arguments)
{
    (void)arguments;
    reader->expansion.alternate = false;
}

void read_stray_closer(struct reader *reader, struct span arguments)
{
    (void)arguments;
    reader_report(reader, PROBLEM_SYNTAX, reader->statement.code, "this closes no block");
}

/* Takes `name=`, if the text starts with it. */
static struct span take_keyword(struct span *text)
{
    struct span rest = *text, name = take_name(&rest);
    if (!name.length || name.data != text->data || span_starts_with_word(rest, "==") ||
        !take_char(&rest, '='))
        return (struct span){0};
    *text = rest;
    return name;
}

static bool take_arguments(struct reader *reader, const struct macro *macro, struct span text,
                           struct span *values)
{
    uint32_t count = macro->parameters.count;
    bool named = false;
    arguments_start(reader, text);
    for (uint32_t position = 0; text.length; position++) {
        struct span written = text, keyword = take_keyword(&text), value;
        uint32_t index = keyword.length ? parameter_named(reader, macro, keyword) : position;
        const char *error = NULL;
        if (position == count)
            error = "the macro takes no more arguments; a blank separates them, as a comma does";
        else if (index == count)
            error = "the macro has no parameter of this name";
        else if (named && !keyword.length)
            error = "an argument after a named one needs a name too";
        if (error) {
            reader_report(reader, PROBLEM_SYNTAX, written, "%s", error);
            return false;
        }
        named |= keyword.length > 0;
        if (!argument_take(reader, &text, macro->parameters.items[position].variadic, &value))
            return false;
        if (value.data)
            values[index] = value;
    }
    return true;
}

/* Leaves a value for each parameter in expansion.arguments. */
static bool bind_arguments(struct reader *reader, const struct macro *macro, struct span call,
                           struct span text)
{
    span_list *values = &reader->expansion.arguments;
    values->count = 0;
    frames_spend(reader, macro->parameters.count / 8);
    while (values->count < macro->parameters.count)
        *VECTOR_PUSH(reader->arena, values) = (struct span){0};
    if (!take_arguments(reader, macro, text, values->items))
        return false;
    for (uint32_t i = 0; i < values->count; i++) {
        const struct parameter *parameter = &macro->parameters.items[i];
        if (values->items[i].data)
            continue;
        if (parameter->required) {
            reader_report(reader, PROBLEM_SYNTAX, call, "the parameter `%s` needs a value",
                          problems_quote(reader->arena, parameter->name));
            return false;
        }
        values->items[i] = parameter->fallback;
    }
    return true;
}

bool read_invocation(struct reader *reader, struct span name, struct span arguments)
{
    struct macro *macro = macro_named(reader, name);
    if (!macro)
        return false;
    struct span call = span_between(name.data, span_end(reader->statement.code));
    if (!bind_arguments(reader, macro, call, arguments)) {
        section_append_unread(reader, name.data);
        return true;
    }
    struct frame *frame = frames_push(reader, name, call);
    if (frame) {
        frame->body = macro->body;
        frame->substitution.parameters = macro->parameters.items;
        frame->substitution.values = reader->expansion.arguments.items;
        frame->substitution.count = macro->parameters.count;
        frame->substitution.numbered = true;
        frame->substitution.previous = macro->expansions++;
        reader->expansion.invocations++;
    }
    return true;
}

/* Takes the body either way. NULL when there is nothing to read. */
static struct frame *start_repetition(struct reader *reader, const char *name, bool understood,
                                      uint64_t rounds)
{
    struct mentioned body;
    if (!take_body(reader, BLOCK_REPETITION, &body) || !understood) {
        section_append_unread(reader, reader->statement.code.data);
        return NULL;
    }
    struct frame *frame = rounds && body.text.length
                              ? frames_push(reader, span_of(name), reader->statement.code)
                              : NULL;
    if (frame) {
        frame->body = body;
        frame->rounds = rounds - 1;
    }
    return frame;
}

void read_repeat(struct reader *reader, struct span arguments)
{
    int64_t count = 0;
    struct span written = arguments;
    if (expression_read(written, NULL).status != EVALUATED)
        settings_note_choice(reader);
    bool understood = reader_take_number(reader, &arguments, &count);
    if (count < 0)
        reader_report(reader, PROBLEM_SYNTAX, written, "the count is negative: %lld",
                      (long long)count);
    start_repetition(reader, ".rept", understood && count >= 0, (uint64_t)count);
}

static bool take_values(struct reader *reader, struct span text, span_list *values)
{
    uint32_t written = 0;
    arguments_start(reader, text);
    while (text.length) {
        struct span value;
        if (!argument_take(reader, &text, false, &value))
            return false;
        *VECTOR_PUSH(reader->arena, values) = keep(reader, value);
        if (value.data)
            written = values->count;
    }
    values->count = written;
    return true;
}

static bool take_characters(struct reader *reader, struct span text, span_list *values)
{
    struct span rest = text, word = span_is(text, "\"\"") ? (struct span){0} : take_name(&rest);
    if (rest.length && !span_is(text, "\"\"")) {
        reader_report(reader, PROBLEM_SYNTAX, text, "expected one word or string");
        return false;
    }
    for (size_t i = 0; i < word.length && frames_keep(reader, sizeof word); i++)
        *VECTOR_PUSH(reader->arena, values) = (struct span){word.data + i, 1};
    return true;
}

static void repeat_over(struct reader *reader, const char *name, struct span text,
                        bool (*take)(struct reader *reader, struct span text, span_list *values))
{
    struct parameter *parameter = ARENA_NEW(reader->arena, struct parameter, 1);
    span_list values = {0};
    frames_keep(reader, sizeof *parameter);
    parameter->name = take_name(&text);
    bool named = parameter->name.length && take_char(&text, ',');
    if (!named)
        reader_report(reader, PROBLEM_SYNTAX, reader->statement.code,
                      "expected a name, a comma and values");
    bool understood = named && take(reader, text, &values);
    struct frame *frame = start_repetition(reader, name, understood, values.count);
    if (frame) {
        frame->substitution.parameters = parameter;
        frame->substitution.values = values.items;
        frame->substitution.count = 1;
        frame->substitution.numbered = true;
    }
}

void read_repeat_values(struct reader *reader, struct span arguments)
{
    repeat_over(reader, ".irp", arguments, take_values);
}

void read_repeat_characters(struct reader *reader, struct span arguments)
{
    repeat_over(reader, ".irpc", arguments, take_characters);
}
