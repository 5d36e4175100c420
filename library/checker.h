/* A checker lends each check a decoder. */
#ifndef WAVELINT_LIBRARY_CHECKER_H
#define WAVELINT_LIBRARY_CHECKER_H

#include <sys/types.h>

#include "library/wavelint.h"
#include "readers/decoder/decoder.h"

enum {
    MOST_IDLE_DECODERS = 64
};

struct lent_decoder {
    struct decoder *decoder;
    pid_t owner; /* The process that it answers. */
};

/* It has no lock, which another thread might hold at a fork. */
struct wavelint_checker {
    atomic_bool cancelled;
    _Atomic(struct lent_decoder *) idle[MOST_IDLE_DECODERS];
};

/* NULL if memory ran out. */
struct lent_decoder *checker_lend(wavelint_checker *checker);
void checker_take_back(wavelint_checker *checker, struct lent_decoder *lent);

#endif
