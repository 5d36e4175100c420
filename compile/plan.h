/* From the commands for a source file to its compilations: one for each command and target. */
#ifndef WAVELINT_COMPILE_PLAN_H
#define WAVELINT_COMPILE_PLAN_H

#include "compile/comments.h"
#include "compile/database.h"
#include "project/project.h"

struct compilation {
    const struct compile_command *command;
    const char *target;
    unsigned wave;        /* May be 0. */
    struct launch launch; /* As the source's comments state it. */
    const char *triple;   /* That IR names; may be NULL. */
    struct span text;     /* Of the source; empty for bitcode. */
};

struct compile_failure {
    const char *message; /* NULL if there is none. */
    const char *advice;  /* May be NULL. */
    enum problem problem;
    uint32_t line, column; /* In the source; may be 0. */
};

struct compile_plan {
    VECTOR(struct compilation) compilations;
    struct compile_failure failure;
};

/* What the user's options say. Both may be zero. */
struct target_choice {
    const char *target;
    unsigned wave;
};

/* There is at least one command, and all are for one file. The plan borrows them. */
struct compile_plan plan_compilations(struct arena *arena, command_list commands,
                                      struct target_choice choice,
                                      const struct file_settings *settings);

static inline const char *comment_marker(const struct compile_command *command)
{
    return command->type->language == LANGUAGE_IR ? ";" : "//";
}

#endif
