/* Project settings: which `.wavelint.json` governs a file, and what it says about that file.
 *
 * A project reads each settings file once and remembers the answer for each folder; to see changes,
 * open a new one. It belongs to one thread, but what it returns may be read by any. */
#ifndef WAVELINT_PROJECT_PROJECT_H
#define WAVELINT_PROJECT_PROJECT_H

#include <jansson.h>

#include "protocol/params.h"

#define SETTINGS_FILE_NAME ".wavelint.json"

/* Where the bytes of settings files come from: the disk, an editor's buffers, Git's index. */
struct settings_source {
    /* `path` is absolute. Returns NULL, or why it cannot be read. The bytes go into the arena; if
     * there is no such file, `bytes->data` stays NULL. */
    const char *(*read)(void *data, struct arena *arena, const char *path, struct span *bytes);
    void *data;
};

extern const struct settings_source settings_on_disk;

/* Why a settings file is refused. The line and the column are 0 if unknown. */
struct settings_fault {
    const char *file;
    uint32_t line, column;
    const char *message;
};

struct file_settings {
    const struct settings_fault *fault; /* If set, nothing else is. One for each settings file. */
    bool excluded;
    const char *baseline;                 /* Its path; may be NULL. */
    VECTOR(const json_t *) entries;       /* The defaults, then the overrides that match. */
    VECTOR(const char *) include_folders; /* In the order of searching. */
};

/* `only_file`, unless NULL, governs every file, and no other is sought. Everything that the project
 * returns lasts as long as the arena. */
struct project *project_open(struct arena *arena, struct settings_source source,
                             const char *only_file);

/* The file need not exist. NULL stands for standard input, which gets the defaults that govern the
 * working folder. */
struct file_settings project_settings(struct project *project, const char *path);

bool file_settings_name_target(const struct file_settings *settings);

/* Adds the settings to the parameters of `check`. What those already say wins. They then borrow
 * from the project. */
void file_settings_apply(struct arena *arena, const struct file_settings *settings,
                         struct check_params *params);

#endif
