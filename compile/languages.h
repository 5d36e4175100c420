/* The languages that wavelint has a compiler translate, told by the names of their files. */
#ifndef WAVELINT_COMPILE_LANGUAGES_H
#define WAVELINT_COMPILE_LANGUAGES_H

enum language {
    LANGUAGE_NONE,
    LANGUAGE_HIP,
    LANGUAGE_OPENCL,
    LANGUAGE_IR,
};

struct source_type {
    const char *suffix;
    const char *name; /* As Clang's `-x` takes it. */
    enum language language;
};

/* Both give NULL for anything else. */
const struct source_type *source_type_of(const char *path);
const struct source_type *source_type_named(const char *name);

#endif
