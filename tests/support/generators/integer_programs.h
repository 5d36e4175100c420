/* Random programs of integer instructions on a few registers, with branches and loops. */
#ifndef WAVELINT_TESTS_SUPPORT_GENERATORS_INTEGER_PROGRAMS_H
#define WAVELINT_TESTS_SUPPORT_GENERATORS_INTEGER_PROGRAMS_H

#include "model/program.h"
#include "tests/support/generators/random.h"

enum {
    USED_SGPRS = 10, /* The last two count loops. */
    USED_VGPRS = 4,
};

struct integer_program {
    const char *text;
    const struct program *program; /* Of one function, which ends in its only s_endpgm. */
};

struct integer_program integer_program_make(struct arena *arena, struct random *random,
                                            const char *processor, unsigned wave);

/* Mostly one of the few that such programs compare with. */
uint32_t integer_program_number(struct random *random);

#endif
