/* What the name of a file, in a folder or in a package, says of it. */
#ifndef WAVELINT_READERS_SUFFIXES_H
#define WAVELINT_READERS_SUFFIXES_H

#include <stdbool.h>

enum input_kind {
    INPUT_TEXT,
    INPUT_PARAMS, /* JSON: the parameters of `check`. */
    /* Contents decide what is a binary. These are only what a name leads one to expect. */
    INPUT_CODE_OBJECT,
    INPUT_HOST,
};

struct suffix {
    const char *text;
    enum input_kind kind;
    bool sought; /* In folders, where most JSON is not meant for us. */
};

struct suffix suffix_of(const char *path);

/* Whether the suffix is one of assembly or MIR. */
bool is_source_name(const char *path);

#endif
