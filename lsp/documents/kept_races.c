#include "lsp/documents/kept_races.h"

#include "lsp/documents/typing.h"

static json_t *line_of(const json_t *race, const char *end)
{
    return json_object_get(json_object_get(json_object_get(race, "range"), end), "line");
}

void kept_races_follow(json_t *races, const struct text *before, const struct text *after)
{
    if (!json_array_size(races))
        return;
    struct changed_lines changed = lines_changed(before, after);
    json_int_t shift = (json_int_t)changed.new_end - changed.old_end;
    for (size_t i = json_array_size(races); i-- > 0;) {
        json_t *race = json_array_get(races, i);
        json_t *start = line_of(race, "start"), *end = line_of(race, "end");
        json_object_del(race, "relatedInformation"); /* Its places may have moved too. */
        if (json_integer_value(start) >= changed.old_end) {
            json_integer_set(start, json_integer_value(start) + shift);
            json_integer_set(end, json_integer_value(end) + shift);
        } else if (json_integer_value(end) >= changed.first) {
            json_array_remove(races, i);
        }
    }
}

bool kept_races_touch(const json_t *races, const struct text *text, struct extent extent)
{
    for (size_t i = 0; i < json_array_size(races); i++) {
        json_int_t line = json_integer_value(line_of(json_array_get(races, i), "start"));
        if (text_line_at(text, extent.start) <= line && line <= text_line_at(text, extent.end))
            return true;
    }
    return false;
}
