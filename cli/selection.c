#include "cli/selection.h"

#include <stdlib.h>

#include "cli/git/affected.h"
#include "cli/project_inputs.h"
#include "cli/usage.h"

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

    if (options->hook) {
        for (char **path = options->paths; *path; path++)
            inputs_add(arena, inputs, *path);
        selection->excluded = project_filter(arena, selection->project, inputs);
    } else {
        selection->excluded = project_inputs(arena, selection->project, options->paths, inputs);
    }
    FOR_EACH(struct input, input, inputs)
        input->may_be_foreign = options->skip_foreign;
    return true;
}

bool select_daemon(struct options *options, struct client **client)
{
    char *error = NULL;
    *client = options->server ? client_open(options->server, &error) : NULL;
    if (*client || !options->server)
        return true;
    complain("%s%s", error ? error : "out of memory",
             options->hook ? "; checking in this process" : "");
    free(error);
    options->server = NULL;
    return options->hook;
}
