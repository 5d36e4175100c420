#include "readers/problems.h"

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
    *VECTOR_PUSH(arena, &reading->problems) =
        (struct read_problem){.kind = kind, .message = message, .place = place};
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
