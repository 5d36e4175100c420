#include "cli/inputs/project_inputs.h"

#include "base/name_table.h"
#include "cli/inputs/folders.h"

/* Applies to the inputs from `first` on. The file `named`, unless NULL, is wanted whatever the
 * settings exclude. */
static uint32_t apply_settings(struct project *project, input_list *inputs, uint32_t first,
                               const char *named)
{
    uint32_t kept = first;
    for (uint32_t i = first; project && i < inputs->count; i++) {
        struct input input = inputs->items[i];
        input.settings = project_settings(project, input.path);
        if (!input.settings.excluded || (named && !strcmp(input.path, named)))
            inputs->items[kept++] = input;
    }
    uint32_t excluded = project ? inputs->count - kept : 0;
    inputs->count -= excluded;
    return excluded;
}

void note_repeated_faults(struct arena *arena, input_list *inputs)
{
    struct name_table refused = {0};
    FOR_EACH(struct input, input, inputs) {
        if (!input->settings.fault)
            continue;
        bool *said =
            name_table_get(arena, &refused, span_of(input->settings.fault->file), sizeof *said);
        input->repeats_fault = *said;
        *said = true;
    }
}

uint32_t project_filter(struct project *project, input_list *inputs)
{
    return apply_settings(project, inputs, 0, NULL);
}

uint32_t project_inputs(struct arena *arena, struct project *project, char **paths,
                        input_list *inputs)
{
    uint32_t excluded = 0;
    for (char **path = paths; *path; path++) {
        uint32_t first = inputs->count;
        inputs_add(arena, project, inputs, *path);
        excluded += apply_settings(project, inputs, first, *path);
    }
    if (!inputs->count)
        *VECTOR_PUSH(arena, inputs) = (struct input){
            .name = *paths,
            .path = *paths,
            .failure = "the settings exclude every file; name a file, or use `--no-config`",
        };
    return excluded;
}
