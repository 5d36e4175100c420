/* An input, and the way to its bytes. */
#ifndef WAVELINT_CLI_INPUTS_INPUTS_H
#define WAVELINT_CLI_INPUTS_INPUTS_H

#include "base/text.h"
#include "cli/inputs/contents.h"
#include "compile/database.h"
#include "project/project.h"
#include "readers/suffixes.h"

struct staged;

struct input {
    const char *name;            /* For diagnostics. */
    const char *path;            /* NULL for standard input. */
    const struct staged *staged; /* Where it and its includes are read; NULL for the disk. */
    enum input_kind kind;
    command_list commands; /* If there are any, it is source, and these compile it. */
    const struct compile_command *assembler; /* A build's, for assembly; may be NULL. */
    bool is_named;                           /* By the command line, and not found in a folder. */
    bool is_for_host;                        /* It is passed over unread. */
    bool is_raw;                             /* Bare machine words, whatever they look like. */
    bool may_be_foreign; /* It is passed over if it is for another architecture. */
    bool has_target;     /* From the options or the settings. */
    bool is_old;         /* Of `compare`'s first build. */
    bool may_lack_code;  /* A host file that was found in a folder. */
    const char *failure; /* Why it cannot be read, if that is known already. */
    struct file_settings settings;
    bool repeats_fault; /* The fault of its settings is reported with an earlier input. */
};

typedef VECTOR(struct input) input_list;

/* Whether the input holds the parameters of `check`. */
bool input_holds_params(const struct input *input, struct span bytes);

/* Returns NULL, or why the input cannot be read. Release the contents either way. */
const char *input_read(struct arena *arena, const struct input *input, struct contents *contents);

/* input_read, then contents_copy. */
const char *input_copy(struct arena *arena, const struct input *input, struct span *bytes);

/* Whether the input, whose bytes these are, is another architecture's or of no interest. */
bool input_is_passed_over(const struct input *input, struct span bytes);

#endif
