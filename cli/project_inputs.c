#include "cli/project_inputs.h"

#include "readers/name_table.h"

/* A file that is named is wanted, whatever the settings exclude. */
static uint32_t add_path(struct arena *arena, struct project *project, char *path,
                         input_list *inputs)
{
    uint32_t first = inputs->count;
    inputs_add(arena, inputs, path);
    uint32_t kept = first;
    for (uint32_t i = first; project && i < inputs->count; i++) {
        struct input input = inputs->items[i];
        input.settings = project_settings(project, input.path);
        if (!input.settings.excluded || !strcmp(input.path, path))
            inputs->items[kept++] = input;
    }
    uint32_t excluded = project ? inputs->count - kept : 0;
    inputs->count -= excluded;
    return excluded;
}

uint32_t project_inputs(struct arena *arena, struct project *project, char **paths,
                        input_list *inputs)
{
    uint32_t excluded = 0;
    for (char **path = paths; *path; path++)
        excluded += add_path(arena, project, *path, inputs);
    if (!inputs->count)
        *VECTOR_PUSH(arena, inputs) = (struct input){
            .name = *paths,
            .path = *paths,
            .failure = "the settings exclude every file; name a file, or use `--no-config`",
        };

    struct name_table refused = {0};
    FOR_EACH(struct input, input, inputs) {
        if (!input->settings.fault)
            continue;
        bool *said =
            name_table_get(arena, &refused, span_of(input->settings.fault->file), sizeof *said);
        input->repeats_fault = *said;
        *said = true;
    }
    return excluded;
}
