/* What assembly takes from outside its own text. Readers never open files. */
#ifndef WAVELINT_READERS_INCLUDES_H
#define WAVELINT_READERS_INCLUDES_H

#include "base/text.h"

typedef VECTOR(const char *) name_list;

struct include_query {
    struct arena *arena;
    const char *includer; /* May be NULL. */
    const char *asked;
    name_list *missing; /* For the names that were tried in vain. */
    /* The answer, which must last as long as the report. */
    const char *name;
    struct span text;
    bool *yields_code; /* May stay NULL. Set once an instruction written in the file is read. */
};

struct includes {
    bool (*resolve)(void *self, struct include_query *query); /* May be NULL. */
    void *self;
};

/* As from `--defsym`. */
struct defsym {
    const char *name;
    int64_t value;
};

typedef VECTOR(struct defsym) defsym_list;

#endif
