/* What a compiler's command line says of a source file's device code. */
#ifndef WAVELINT_COMPILE_COMMAND_H
#define WAVELINT_COMPILE_COMMAND_H

#include "compile/languages.h"
#include "protocol/params.h"

struct compile_command {
    const char *compiler; /* NULL to look for one. */
    const char *folder;   /* Where it runs; absolute, as in project/paths.h. */
    const char *source;   /* Likewise absolute. */
    const char *output;   /* Likewise; may be NULL. */
    const struct source_type *type;
    const char *triple;  /* May be NULL. */
    name_list targets;   /* As they are written. */
    name_list arguments; /* Less those that choose the input, the output and the targets. */
    unsigned wave;       /* May be 0. */
    bool is_from_build, states_type, optimises, uses_openmp, is_relocatable;
};

/* For a file that the user names. It has no arguments yet. */
struct compile_command command_for(const char *folder, const char *source);

/* For a whole command line of a build, which starts with the program. */
struct compile_command command_of_build(struct arena *arena, const char *folder, const char *source,
                                        name_list words);

void command_add_arguments(struct arena *arena, struct compile_command *command, name_list words);

/* Adds what an assembler's command says of its target, folders and symbols. The rest wins. */
void command_fill_params(struct arena *arena, const struct compile_command *command,
                         struct check_params *params);

/* Whether a build's command makes AMDGPU code, be it from assembly or another language. */
bool command_is_for_gpu(const struct compile_command *command);

#endif
