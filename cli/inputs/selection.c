#include "cli/inputs/selection.h"

#include <limits.h>
#include <stdlib.h>

#include "cli/git/affected.h"
#include "cli/inputs/folders.h"
#include "cli/inputs/project_inputs.h"
#include "cli/inputs/source_inputs.h"
#include "cli/usage.h"
#include "daemon/http/token_text.h"

/* Returns how many files the settings exclude. */
static uint32_t add_paths(struct arena *arena, const struct options *options,
                          struct selection *selection, char **paths)
{
    if (!options->hook)
        return project_inputs(arena, selection->project, paths, &selection->inputs);
    for (; *paths; paths++)
        inputs_add(arena, selection->project, &selection->inputs, *paths);
    return project_filter(selection->project, &selection->inputs);
}

bool select_inputs(struct arena *arena, const struct options *options, struct selection *selection)
{
    *selection = (struct selection){0};
    input_list *inputs = &selection->inputs;
    struct settings_source source = settings_on_disk;
    if (options->staged) {
        struct staged *staged = staged_open(arena);
        if (!staged || !affected_inputs(arena, staged, inputs))
            return false;
        source = staged_settings(staged);
    }
    if (!options->no_config)
        selection->project = project_open(arena, source, options->config);

    if (options->compares) {
        selection->excluded =
            add_paths(arena, options, selection, (char *[]){options->paths[0], NULL});
        FOR_EACH(struct input, input, inputs)
            input->is_old = true;
    }
    selection->excluded += add_paths(arena, options, selection, options->paths + options->compares);
    if (!resolve_sources(arena, options, selection))
        return false;
    FOR_EACH(struct input, input, inputs) {
        input->is_raw = options->raw;
        if (options->raw && input->path && !input->is_named && !input->failure) {
            complain("--raw takes files, since nothing tells bare words from the rest of a folder");
            return false;
        }
        input->may_be_foreign = options->skip_foreign;
        input->has_target = options->target || file_settings_name_target(&input->settings);
    }
    return true;
}

/* NULL if it is unset or empty, which is how a CI system gives a secret that it lacks. */
static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

/* Read once for all workers, since the file may be a pipe. Returns NULL, or the complaint. */
static const char *find_token(struct arena *arena, struct options *options)
{
    const char *path = options->token_file ? options->token_file : variable("WAVELINT_TOKEN_FILE");
    const char *text = variable("WAVELINT_TOKEN"), *why = NULL;
    if (path)
        why = token_read(arena, path, &options->client.token);
    else if (text)
        why = token_parse(arena, span_of(text), &options->client.token);
    return why ? arena_printf(arena, "cannot use the token in `%s`: %s",
                              path ? path : "WAVELINT_TOKEN", why)
               : NULL;
}

/* As an absolute path: it is read for each connection, and `--staged` changes the folder. */
static const char *find_ca_file(struct arena *arena, const struct options *options)
{
    const char *path =
        options->client.ca_file ? options->client.ca_file : variable("WAVELINT_CA_FILE");
    char whole[PATH_MAX];
    return path && realpath(path, whole) ? arena_printf(arena, "%s", whole) : path;
}

/* Returns NULL, or the complaint. */
static const char *reach_daemon(struct arena *arena, struct options *options,
                                struct rpc_client **client)
{
    const char *why = is_url(options->server) ? find_token(arena, options) : NULL;
    if (why)
        return why;
    options->client.ca_file = find_ca_file(arena, options);
    char *error = NULL;
    *client = client_open(options->server, options->client, &error);
    if (*client && client_reach(*client, &error))
        return NULL;
    client_close(*client);
    *client = NULL;
    why = arena_printf(arena, "%s", error);
    free(error);
    return why;
}

bool select_daemon(struct arena *arena, struct options *options, struct rpc_client **client)
{
    *client = NULL;
    const char *why = options->server ? reach_daemon(arena, options, client) : NULL;
    if (!why)
        return true;
    complain("%s%s", why, options->hook ? "; checking in this process" : "");
    options->server = NULL;
    return options->hook;
}
