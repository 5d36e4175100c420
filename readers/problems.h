/* How a reader records what it cannot read, and when it gives up. */
#ifndef WAVELINT_READERS_PROBLEMS_H
#define WAVELINT_READERS_PROBLEMS_H

#include "readers/reading.h"

enum {
    MAX_PROBLEMS = 100,
};

/* The one after MAX_PROBLEMS becomes a PROBLEM_LIMIT. Nothing is added after such a problem. */
void problems_add(struct reading *reading, enum problem kind, struct place place,
                  const char *message);

void problems_add_too_long(struct reading *reading, struct place place, uint32_t max_instructions);

static inline bool problems_stopped(const struct reading *reading)
{
    return reading->problems.count &&
           reading->problems.items[reading->problems.count - 1].kind == PROBLEM_LIMIT;
}

/* Leaves only the problems: a part of a program would draw findings that the whole does not. */
void problems_discard_program(struct reading *reading);

/* The user's text for a message, cut short if it is long. */
const char *problems_quote(struct arena *arena, struct span text);

#endif
