/* A build's `compile_commands.json`. Source: Clang's "JSON Compilation Database Format". */
#ifndef WAVELINT_COMPILE_DATABASE_H
#define WAVELINT_COMPILE_DATABASE_H

#include "base/name_table.h"
#include "compile/command.h"

#define DATABASE_NAME "compile_commands.json"

typedef VECTOR(struct compile_command) command_list;

struct database {
    command_list commands;
    struct name_table by_source, by_output;
    size_t room; /* Bytes that response files may still add. */
};

/* These return NULL, or what is wrong. `path` is absolute. */
const char *database_parse(struct arena *arena, const char *path, struct span text,
                           bool reads_response_files, struct database *database);
const char *database_read(struct arena *arena, const char *path, struct database *database);

/* The absolute path itself, or if it is a folder, the database in it. */
const char *database_at(struct arena *arena, const char *path);

/* The nearest in the file's folder or above, or in a `build` folder there; NULL if there is none.
 * Its commands get run, so one that another user has left in a shared folder does not count. */
const char *database_near(struct arena *arena, const char *file);

/* The commands that compile the file, or else those that write it. It may be named through links,
 * and the name must last as long as the database. */
command_list database_find(struct arena *arena, struct database *database, const char *file);

#endif
