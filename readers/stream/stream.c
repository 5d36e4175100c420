/* A stream is one function in one section. Labels and blocks are read here. */
#include "readers/stream/stream.h"

#include "model/flow/blocks.h"
#include "readers/stream/reader.h"

enum {
    MAX_INSN_BYTES = 32, /* More than any encoding takes. */
};

static struct sent nothing_sent(void)
{
    return (struct sent){span_of(""), NULL, NO_INDEX};
}

static struct place whole_stream(const struct stream_reader *reader)
{
    return (struct place){.file = reader->options->name, .index = NO_INDEX};
}

/* A label or a block has no index, so its problem stands at the next instruction's. */
static void report_here(struct stream_reader *reader, const char *message)
{
    struct place place = whole_stream(reader);
    place.index = reader->reading->instruction_count;
    problems_add(reader->reading, PROBLEM_SYNTAX, place, message);
}

/* NULL when no label has that name. */
static struct definition *find_label(struct stream_reader *reader, struct span name)
{
    struct definition *label = symbols_get(&reader->symbols, name);
    return label->state == DEFINITION_LABEL ? label : NULL;
}

static void define_label(struct stream_reader *reader, struct span name)
{
    reader->after_label = true;
    if (find_label(reader, name))
        report_here(reader, arena_printf(reader->arena, "the label `%s` is already defined",
                                         problems_quote(reader->arena, name)));
    else
        symbols_define_label(&reader->symbols, name, reader->symbols.here);
}

static void read_item(struct stream_reader *reader, const json_t *item)
{
    struct reading *reading = reader->reading;
    const json_t *label = json_object_get(item, "label");
    if (label && !json_object_get(item, "op")) {
        const char *refusal = shape_refusal(reader->arena, item, OBJECT_LABEL);
        if (refusal)
            report_here(reader, refusal);
        else
            define_label(reader, string_span(label));
        return;
    }
    reader->sent = nothing_sent();
    reader->sent.index = reading->instruction_count;
    uint32_t limit = min_unsigned(reader->options->max_instructions, UINT32_MAX / MAX_INSN_BYTES);
    if (reading->instruction_count++ < limit)
        stream_read_instruction(reader, item);
    else
        problems_add_too_long(reading, whole_stream(reader), limit);
}

static void read_items(struct stream_reader *reader, const json_t *items)
{
    for (size_t i = 0; i < json_array_size(items) && !problems_stopped(reader->reading); i++) {
        guard_spend(reader->arena->guard, 1);
        read_item(reader, json_array_get(items, i));
    }
    reader->sent = nothing_sent();
    if (reader->after_label) /* A last label, or an empty block, needs something to stand on. */
        stream_append_pseudo(reader, OP_OTHER);
}

static void read_block(struct stream_reader *reader, const json_t *block, size_t number)
{
    struct program *program = &reader->reading->program;
    uint32_t first = program->insns.count;
    reader->after_label = true;
    reader->diverged = false;
    if (json_is_string(json_object_get(block, "label")))
        define_label(reader, string_span(json_object_get(block, "label")));
    const char *refusal = shape_refusal(reader->arena, block, OBJECT_BLOCK);
    if (refusal)
        report_here(reader, arena_printf(reader->arena, "`blocks[%zu]`: %s", number, refusal));
    read_items(reader, json_object_get(block, "instructions"));
    if (refusal)
        stream_append_pseudo(reader, OP_UNREAD);
    *VECTOR_PUSH(reader->arena, &program->stated_blocks) = (struct stated_block){
        .first = first,
        .end = program->insns.count,
        .divergent = reader->diverged || json_is_true(json_object_get(block, "divergent")),
    };
}

static void report_block(struct stream_reader *reader, uint32_t number, const char *message)
{
    struct reading *reading = reader->reading;
    uint32_t last = reading->program.stated_blocks.items[number].end - 1;
    problems_add(reading, PROBLEM_UNRESOLVED_JUMP, stream_locate(reading, last, POSITION_NONE),
                 arena_printf(reader->arena, "`blocks[%u]`: %s", number, message));
}

/* Whether leaving out `successors` can only mean that there are none. */
static bool plainly_exits(const struct program *program, const struct stated_block *block)
{
    for (uint32_t i = block->first; i < block->end; i++) {
        enum control control = control_of(&program->insns.items[i]);
        if (control == CONTROL_BRANCH || control == CONTROL_CONDITIONAL || control == CONTROL_STACK)
            return false;
    }
    enum op last = program->insns.items[block->end - 1].op;
    return !block->divergent && (last == OP_S_ENDPGM || last == OP_S_SETPC || last == OP_S_RFE ||
                                 last == OP_UNREAD || block->end == program->insns.count);
}

static void link_block(struct stream_reader *reader, uint32_t number, const json_t *successors)
{
    struct program *program = &reader->reading->program;
    struct stated_block *block = &program->stated_blocks.items[number];
    if (!successors && !plainly_exits(program, block))
        report_block(reader, number, "`successors` is missing; write [] if there are none");
    block->successors = program->stated_successors.count;
    for (size_t i = 0; i < json_array_size(successors) && !problems_stopped(reader->reading); i++) {
        struct span name = string_span(json_array_get(successors, i));
        if (!name.data) /* Reported with the block's shape. */
            continue;
        const struct definition *label = find_label(reader, name);
        if (label && program_stated_block(program, label->at.insn)->first == label->at.insn)
            *VECTOR_PUSH(reader->arena, &program->stated_successors) = label->at.insn;
        else
            report_block(reader, number,
                         arena_printf(reader->arena, "the successor `%s` is the label of no block",
                                      problems_quote(reader->arena, name)));
    }
    block->successor_count = program->stated_successors.count - block->successors;
}

static void read_blocks(struct stream_reader *reader, const json_t *blocks)
{
    reader->in_blocks = true;
    for (size_t i = 0; i < json_array_size(blocks) && !problems_stopped(reader->reading); i++) {
        guard_spend(reader->arena->guard, 1);
        read_block(reader, json_array_get(blocks, i), i);
    }
    for (uint32_t i = 0; i < json_array_size(blocks) && !problems_stopped(reader->reading); i++)
        link_block(reader, i, json_object_get(json_array_get(blocks, i), "successors"));
}

/* A label wins over what its name would mean as an expression: `3`, or `loop-end`. */
static void resolve_links(struct stream_reader *reader)
{
    struct program *program = &reader->reading->program;
    FOR_EACH(struct link, link, &reader->links)
        if (link->is_branch && !link->label)
            link->label = find_label(reader, link->formula.text);
    const struct placement placement = {.end = program->insns.count};
    links_resolve(&reader->links, &reader->symbols, &placement, 1, program);
}

static const char *choose_target(struct arena *arena, const struct read_options *options,
                                 struct target *target)
{
    if (!options->target && !options->fallback)
        return NO_TARGET_GIVEN "; a stream needs one, such as `gfx942`";
    *target = options->target ? *options->target : *options->fallback;
    target_prefer_wave(arena, target, options->fallback_wave);
    target_prefer_wave(arena, target,
                       conventions[stated_convention(options, &(struct reading){0})].wave);
    const char *refusal = options->wave ? target_set_wave(arena, target, options->wave) : NULL;
    return refusal ? refusal : target_set_modes(arena, target, target->tgsplit, target->cumode);
}

void read_stream(struct arena *arena, const struct read_options *options, const json_t *params,
                 struct reading *reading)
{
    struct stream_map *map = ARENA_NEW(arena, struct stream_map, 1);
    map->name = options->name;
    *reading = (struct reading){
        .program.arena = arena, .source_map = map, .locate = stream_locate, .edit = stream_edit};
    struct stream_reader reader = {
        .arena = arena, .options = options, .reading = reading, .map = map};
    struct function function = {
        .name = json_string_value(json_object_get(params, "function")),
        .kind = json_is_true(json_object_get(params, "callable")) ? FUNCTION_CALLABLE
                                                                  : FUNCTION_SNIPPET,
    };
    reading->used_fallback = !options->target;
    const char *refusal = choose_target(arena, options, &function.target);
    if (refusal) {
        problems_add(reading, PROBLEM_TARGET, whole_stream(&reader), refusal);
        return;
    }
    symbols_init(&reader.symbols, arena);
    reader.syntax = syntax_new(arena, function.target.processor, NULL);
    const json_t *blocks = json_object_get(params, "blocks");
    if (blocks)
        read_blocks(&reader, blocks);
    else
        read_items(&reader, json_object_get(params, "instructions"));
    function.end = reading->program.insns.count;
    if (problems_stopped(reading) || !function.end) {
        problems_discard_program(reading);
        return;
    }
    *VECTOR_PUSH(arena, &reading->program.functions) = function;
    resolve_links(&reader);
}
