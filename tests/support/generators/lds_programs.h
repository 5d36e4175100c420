/* Random work-groups that use LDS, as assembly and as a description. What is read is always used,
 * and no two waves write the same data. */
#ifndef WAVELINT_TESTS_SUPPORT_GENERATORS_LDS_PROGRAMS_H
#define WAVELINT_TESTS_SUPPORT_GENERATORS_LDS_PROGRAMS_H

#include "base/text.h"
#include "tests/support/generators/random.h"

enum {
    LDS_MAX_WAVES = 4,
    LDS_MAX_DEPTH = 2,
    LDS_BYTES = 8192,
};

enum lds_action {
    LDS_READ,
    LDS_WRITE,
    LDS_ATOMIC,
    LDS_COPY,
    LDS_BRANCH,
    LDS_LOOP,
    LDS_REPEAT,
};

/* The line that does it ends in `; #` and its index. Waits and barriers have none, since a fix adds
 * and changes those. */
struct lds_statement {
    enum lds_action action;
    unsigned depth; /* The loops around it, or with it. */
    /* A work-item touches `size` bytes from ((id ^ flip) + shift) * size + base + trip * step. */
    uint32_t size, flip, shift, base, step;
    uint32_t lanes; /* Which of the first 32 do. */
    uint32_t waves; /* Those that take a branch. */
    uint32_t trips;
    const char *label; /* The line that it goes to. */
};

struct lds_program {
    bool is_gfx1250; /* Otherwise gfx942. */
    unsigned waves, wave_size;
    VECTOR(struct lds_statement) statements;
    text_buffer text;
};

struct lds_program lds_program_make(struct random *random);

#endif
