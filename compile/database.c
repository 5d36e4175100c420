#include "compile/database.h"

#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "compile/files.h"
#include "project/paths.h"
#include "protocol/json_io.h"

enum {
    MAX_DATABASE_BYTES = 256 << 20
};

/* Quotes and backslashes work as in a shell, and nothing is expanded. False for an open quote. */
static bool split_words(struct arena *arena, const char *line, name_list *words)
{
    static const char blanks[] = " \t\r\n";
    char *out = arena_string(arena, span_of(line));
    for (line += strspn(line, blanks); *line; line += strspn(line, blanks)) {
        *VECTOR_PUSH(arena, words) = out;
        char quote = '\0';
        for (; *line && (quote || !strchr(blanks, *line)); line++) {
            if (*line == '\\' && line[1] && (!quote || (quote == '"' && strchr("\"\\$`", line[1]))))
                *out++ = *++line;
            else if (quote ? *line == quote : *line == '"' || *line == '\'')
                quote = (char)(quote ? '\0' : *line);
            else
                *out++ = *line;
        }
        if (quote)
            return false;
        *out++ = '\0';
    }
    return true;
}

/* NULL unless it is a string that C can hold. */
static const char *name_of(struct arena *arena, const json_t *value)
{
    return json_is_name(value) ? arena_string(arena, json_span(value)) : NULL;
}

static const char *read_words(struct arena *arena, const json_t *entry, name_list *words)
{
    const json_t *arguments = json_object_get(entry, "arguments");
    const char *line = arguments ? NULL : name_of(arena, json_object_get(entry, "command"));
    if (line && !split_words(arena, line, words))
        return "a quote in its `command` is not closed";
    for (size_t i = 0; i < json_array_size(arguments); i++) {
        const char *word = name_of(arena, json_array_get(arguments, i));
        if (!word)
            return "its `arguments` must be strings";
        *VECTOR_PUSH(arena, words) = word;
    }
    return words->count ? NULL : "it needs `arguments` or a `command`";
}

/* `@FILE` stands for the words in it. One that the build has yet to write is left to the compiler.
 */
static name_list with_response_files(struct arena *arena, const char *folder, name_list words,
                                     struct database *database)
{
    name_list expanded = {0};
    for (uint32_t i = 0; i < words.count; i++) {
        struct span text;
        uint32_t before = expanded.count;
        if (i && *words.items[i] == '@' && database->room &&
            !file_read(arena, path_on_disk(arena, folder, words.items[i] + 1), database->room,
                       &text)) {
            database->room -= text.length;
            if (split_words(arena, span_without_byte_order_mark(text).data, &expanded))
                continue;
        }
        expanded.count = before;
        *VECTOR_PUSH(arena, &expanded) = words.items[i];
    }
    return expanded;
}

static const char *add_entry(struct arena *arena, const char *top, const json_t *entry,
                             struct database *database)
{
    const char *directory = name_of(arena, json_object_get(entry, "directory"));
    const char *file = name_of(arena, json_object_get(entry, "file"));
    if (!directory || !file)
        return "it needs a `directory` and a `file`";
    if (strlen(directory) >= PATH_MAX)
        return "its `directory` is too long to be a path";
    name_list words = {0};
    const char *fault = read_words(arena, entry, &words);
    const char *folder = path_on_disk(arena, top, directory);
    if (!fault)
        *VECTOR_PUSH(arena, &database->commands) =
            command_of_build(arena, folder, path_on_disk(arena, folder, file),
                             with_response_files(arena, folder, words, database));
    return fault;
}

const char *database_parse(struct arena *arena, const char *path, struct span text,
                           bool reads_response_files, struct database *database)
{
    *database = (struct database){.room = reads_response_files ? MAX_DATABASE_BYTES : 0};
    json_error_t error;
    const json_t *entries = *json_owner(arena) = json_parse(text, NULL, &error);
    if (!entries)
        return arena_printf(arena, "malformed JSON on line %d: %s", error.line, error.text);
    if (!json_is_array(entries))
        return "a compilation database is a list of commands, and this is no list";
    const char *top = path_resolve(arena, path, "..");
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const char *fault = add_entry(arena, top, json_array_get(entries, i), database);
        if (fault)
            return arena_printf(arena, "entry %zu is no command: %s", i + 1, fault);
    }
    return NULL;
}

const char *database_at(struct arena *arena, const char *path)
{
    struct stat status;
    return !stat(*path ? path : "/", &status) && S_ISDIR(status.st_mode)
               ? path_resolve(arena, path, DATABASE_NAME)
               : path;
}

const char *database_read(struct arena *arena, const char *path, struct database *database)
{
    struct span text;
    const char *fault = file_read(arena, path, MAX_DATABASE_BYTES, &text);
    if (!fault)
        fault = database_parse(arena, path, text, true, database);
    return fault ? arena_printf(arena,
                                "cannot use `%s`: %s; CMake writes one when it is configured with "
                                "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
                                path, fault)
                 : NULL;
}

const char *database_near(struct arena *arena, const char *file)
{
    static const char *const places[] = {DATABASE_NAME, "build/" DATABASE_NAME};
    for (const char *folder = file; *folder;) {
        folder = path_resolve(arena, folder, "..");
        for (size_t i = 0; i < COUNT_OF(places); i++) {
            const char *path = path_resolve(arena, folder, places[i]);
            struct stat status;
            if (!stat(path, &status) && (status.st_uid == geteuid() || !status.st_uid))
                return path;
        }
    }
    return NULL;
}

static command_list *commands_of(struct arena *arena, struct name_table *table, const char *file)
{
    const char *real = real_name(arena, file);
    return name_table_get(arena, table, span_of(real ? real : file), sizeof(command_list));
}

static void add_under(struct arena *arena, struct name_table *table, const char *file,
                      const struct compile_command *command)
{
    command_list *list = commands_of(arena, table, file);
    *VECTOR_PUSH(arena, list) = *command;
}

command_list database_find(struct arena *arena, struct database *database, const char *file)
{
    if (!database->by_source.count) {
        FOR_EACH(const struct compile_command, command, &database->commands) {
            add_under(arena, &database->by_source, command->source, command);
            if (command->output)
                add_under(arena, &database->by_output, command->output, command);
        }
    }
    command_list commands = *commands_of(arena, &database->by_source, file);
    return commands.count ? commands : *commands_of(arena, &database->by_output, file);
}
