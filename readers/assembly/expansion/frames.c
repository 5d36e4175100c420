/* Entering, repeating and leaving frames, within the limits on expansion. */
#include "readers/assembly/reader.h"

enum {
    MAX_NESTING = 256,
    MAX_MEBIBYTES = 256,
    MAX_STEPS = 50 * 1000 * 1000,
};

/* The `end` of an allowance while its frame is read. */
#define COVERS_FRAME UINT32_MAX

static struct frame *innermost(struct reader *reader)
{
    return &reader->expansion.frames.items[reader->expansion.frames.count - 1];
}

static struct place outermost_call(struct reader *reader)
{
    return reader_place(reader, reader->expansion.frames.count
                                    ? reader->expansion.frames.items[0].call
                                    : reader_mention(reader, reader->statement.code));
}

static bool refuse(struct reader *reader, const char *what, unsigned limit, const char *unit)
{
    if (!problems_stopped(reader->reading))
        problems_add(reader->reading, PROBLEM_LIMIT, outermost_call(reader),
                     arena_printf(reader->arena, "%s past the limit of %u %s; nothing was checked",
                                  what, limit, unit));
    return false;
}

bool frames_keep(struct reader *reader, uint64_t bytes)
{
    /* Arguments can multiply, so a few statements may write and then read very many bytes. */
    guard_spend(reader->arena->guard, (uint32_t)(bytes / BYTES_PER_STEP));
    if (reader->expansion.frames.count)
        reader->expansion.bytes += bytes;
    return reader->expansion.bytes <= (uint64_t)MAX_MEBIBYTES << 20 ||
           refuse(reader, "this expands", MAX_MEBIBYTES, "MiB");
}

bool frames_spend(struct reader *reader, uint64_t steps)
{
    if (reader->expansion.frames.count)
        reader->expansion.steps += steps;
    return reader->expansion.steps <= MAX_STEPS ||
           refuse(reader, "this expands", MAX_STEPS, "steps that yield no instruction");
}

struct frame *frames_push(struct reader *reader, struct span name, struct span call)
{
    struct expansion *expansion = &reader->expansion;
    if (expansion->frames.count == MAX_NESTING) {
        refuse(reader,
               arena_printf(reader->arena, "`%s` nests", problems_quote(reader->arena, call)),
               MAX_NESTING, "macros, repetitions and includes");
        return NULL;
    }
    struct frame *frame = VECTOR_PUSH(reader->arena, &expansion->frames);
    *frame = (struct frame){
        .name = name,
        .call = reader_mention(reader, call),
        .resume = reader->at,
        .conditions = expansion->conditions.count,
        .substitution = {.alternate = expansion->alternate, .serial = expansion->invocations},
    };
    expansion->entering = true;
    return frame;
}

static struct progress progress_of(const struct reader *reader)
{
    return (struct progress){reader->reading->instruction_count, reader->expansion.steps,
                             reader->expansion.choices, reader->symbols.changes,
                             reader->expansion.upsets};
}

static void move_to(struct reader *reader, uint32_t context, const char *at)
{
    struct span text = reader->map->contexts.items[context].text;
    reader->context = context;
    reader->at = at ? at : text.data;
    reader->end = span_end(text);
}

static void start_round(struct reader *reader, struct frame *frame)
{
    frame->round_start = progress_of(reader);
    frames_spend(reader, 1);
    guard_spend(reader->arena->guard, 1);
    /* A body in which nothing was replaced serves for every round. */
    if (frame->name.length &&
        (!frame->context || reader->map->contexts.items[frame->context].piece_count))
        substitute_frame(reader, frame);
    move_to(reader, frame->context, NULL);
}

/* Allowances that wait for the next instruction get the whole frame instead. */
static void claim_allowances(struct frame *frame, struct section *section)
{
    frame->section = section;
    frame->first_allowance = frame->end_allowance = section->allowances.count;
    for (; frame->first_allowance; frame->first_allowance--) {
        struct allowance *allowance = &section->allowances.items[frame->first_allowance - 1];
        if (allowance->end || allowance->first != section->code.insns.count)
            break;
        allowance->end = COVERS_FRAME;
    }
}

static void leave(struct reader *reader)
{
    const struct frame *frame = innermost(reader);
    for (uint32_t i = frame->first_allowance; i < frame->end_allowance; i++)
        frame->section->allowances.items[i].end = frame->section->code.insns.count;
    move_to(reader, frame->call.context, frame->resume);
    reader->expansion.frames.count--;
}

/* When all further rounds must be like the last, a limit is seen before it is met. */
static void foresee_limits(struct reader *reader, const struct frame *frame)
{
    struct progress start = frame->round_start, now = progress_of(reader);
    if ((now.choices != start.choices && now.changes != start.changes) ||
        now.upsets != start.upsets || frame->substitution.count ||
        reader->expansion.conditions.count != frame->conditions || reader->expansion.skipping)
        return;
    uint64_t rounds = frame->rounds < UINT32_MAX ? frame->rounds : UINT32_MAX;
    uint32_t most = reader->options->max_instructions;
    if (now.instructions + (now.instructions - start.instructions) * rounds > most)
        problems_add_too_long(reader->reading, reader_place(reader, frame->call), most);
    else if (now.steps + (now.steps - start.steps) * rounds > MAX_STEPS)
        frames_spend(reader, MAX_STEPS);
}

static void repeat(struct reader *reader, struct frame *frame)
{
    foresee_limits(reader, frame);
    frame->rounds--;
    frame->substitution.previous++;
    if (frame->substitution.count)
        frame->substitution.values++;
    start_round(reader, frame);
}

bool frames_advance(struct reader *reader)
{
    struct expansion *expansion = &reader->expansion;
    if (expansion->entering) {
        expansion->entering = false;
        claim_allowances(innermost(reader), reader->last_code_section);
        start_round(reader, innermost(reader));
    }
    while (reader->at == reader->end && expansion->frames.count &&
           !problems_stopped(reader->reading)) {
        if (innermost(reader)->rounds)
            repeat(reader, innermost(reader));
        else
            leave(reader);
    }
    return reader->at != reader->end;
}

/* As in the assembler, it ends a repetition as well as a macro, whichever is nearer. */
void read_exit_macro(struct reader *reader, struct span arguments)
{
    (void)arguments;
    if (!reader->expansion.frames.count || !innermost(reader)->name.length) {
        reader_report(reader, PROBLEM_SYNTAX, reader->statement.code, "`.exitm` outside a macro");
        return;
    }
    conditions_unwind(reader, innermost(reader)->conditions);
    innermost(reader)->rounds = 0;
    reader->at = reader->end;
}

void read_end(struct reader *reader, struct span arguments)
{
    (void)arguments;
    FOR_EACH(struct frame, frame, &reader->expansion.frames) {
        frame->rounds = 0;
        frame->resume = span_end(reader->map->contexts.items[frame->call.context].text);
    }
    conditions_unwind(reader, 0);
    reader->at = reader->end;
}
