#include "cli/output/checked.h"

#include "protocol/json_io.h"

struct checked checked_run(struct checker *checker, const struct unit *unit)
{
    return (struct checked){.input = unit->input,
                            .is_code_object = unit->is_code_object ||
                                              (unit->compiled.compilation && !unit->piece.failure),
                            .report = checker_run(checker, unit)};
}

const char *reported_name(struct arena *arena, const struct input *input)
{
    json_t *text = json_text_of(input->name);
    const char *name = text ? arena_string(arena, json_span(text)) : input->name;
    json_decref(text);
    return name;
}

void checked_identify(struct checked *checked, const struct unit *unit)
{
    struct span text = unit->piece.bytes;
    if (unit->is_code_object || unit->input->is_raw || unit->piece.failure ||
        input_holds_params(unit->input, text))
        text.length = 0;
    checked->identities = identify_findings(&checked->arena, checked->report,
                                            reported_name(&checked->arena, unit->input), text);
}

size_t checked_drop(struct checked *checked, const bool *flags)
{
    json_t *diagnostics = checked_diagnostics(checked);
    size_t count = json_array_size(diagnostics), kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (flags[i])
            continue;
        if (checked->identities)
            checked->identities[kept] = checked->identities[i];
        json_array_set(diagnostics, kept++, json_array_get(diagnostics, i));
    }
    for (size_t i = count; i-- > kept;)
        json_array_remove(diagnostics, i);
    return count - kept;
}

void checked_free(struct checked *checked)
{
    json_decref(checked->report);
    arena_free(&checked->arena);
}
