#include "readers/problems.h"

#include "readers/text/lookalikes.h"
#include "readers/text/statement.h"

/* What was read of the line: its code, or a target id. */
static struct span text_read(struct arena *arena, enum problem kind, const struct place *place)
{
    struct span line = place->excerpt;
    if (!line.length || place->mark_end > line.length)
        return (struct span){0};
    if (kind == PROBLEM_SYNTAX || kind == PROBLEM_UNKNOWN_INSTRUCTION ||
        kind == PROBLEM_BAD_OPERAND) {
        struct source_statement statement = {0};
        statement_scan(arena, line.data, span_end(line), &statement);
        return statement.code;
    }
    return (struct span){line.data + place->mark_start,
                         kind == PROBLEM_TARGET ? place->mark_end - place->mark_start : 0};
}

static uint32_t columns_in(const char *at, const char *end)
{
    uint32_t count = 0;
    for (; at < end; at++)
        count += !continues_code_point(*at);
    return count;
}

/* A character that looks like another, or like nothing, makes any other message baffling. In a
 * macro it may have come from an argument. */
static void blame_stray_character(struct arena *arena, struct read_problem *problem)
{
    for (const struct place *place = &problem->place; place; place = place->expanded_from) {
        arena_spend(arena, place->excerpt.length / 16);
        struct span stray = stray_character(text_read(arena, problem->kind, place));
        if (!stray.length)
            continue;
        struct place moved = *place;
        moved.mark_start = (uint32_t)(stray.data - moved.excerpt.data);
        moved.mark_end = moved.mark_start + (uint32_t)stray.length;
        if (moved.column && moved.index == NO_INDEX) {
            moved.column = columns_in(moved.excerpt.data, stray.data) + 1;
            moved.end_column = moved.column + 1;
        }
        problem->place = moved;
        problem->message = stray_character_message(arena, stray);
        return;
    }
}

void problems_add(struct reading *reading, enum problem kind, struct place place,
                  const char *message)
{
    if (problems_stopped(reading))
        return;
    struct arena *arena = reading->program.arena;
    if (reading->problems.count == MAX_PROBLEMS && kind != PROBLEM_LIMIT) {
        kind = PROBLEM_LIMIT;
        message = arena_printf(arena, "stopped reading after %d problems; nothing was checked",
                               MAX_PROBLEMS);
    }
    struct read_problem problem = {.kind = kind, .message = message, .place = place};
    blame_stray_character(arena, &problem);
    *VECTOR_PUSH(arena, &reading->problems) = problem;
}

void problems_add_too_long(struct reading *reading, struct place place, uint32_t max_instructions)
{
    problems_add(reading, PROBLEM_LIMIT, place,
                 arena_printf(reading->program.arena,
                              "the input is past the limit of %u instructions; nothing was checked",
                              max_instructions));
}

void problems_discard_program(struct reading *reading)
{
    reading->program = (struct program){.arena = reading->program.arena};
    reading->instruction_count = 0;
    reading->allowances.count = 0;
}

const char *problems_quote(struct arena *arena, struct span text)
{
    size_t shown = 60;
    if (text.length <= shown)
        return arena_string(arena, text);
    while (shown && continues_code_point(text.data[shown]))
        shown--;
    return arena_printf(arena, "%.*s...", (int)shown, text.data);
}
