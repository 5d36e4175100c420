#include "lsp/documents/kept_findings.h"

#include "lsp/documents/typing.h"

static json_t *line_of(const json_t *finding, const char *end)
{
    return json_object_get(json_object_get(json_object_get(finding, "range"), end), "line");
}

void kept_findings_follow(json_t *kept, const struct text *before, const struct text *after)
{
    if (!json_array_size(kept))
        return;
    struct changed_lines changed = lines_changed(before, after);
    json_int_t shift = (json_int_t)changed.new_end - changed.old_end;
    for (size_t i = json_array_size(kept); i-- > 0;) {
        json_t *finding = json_array_get(kept, i);
        json_t *start = line_of(finding, "start"), *end = line_of(finding, "end");
        json_object_del(finding, "relatedInformation"); /* Its places may have moved too. */
        if (json_integer_value(start) >= changed.old_end) {
            json_integer_set(start, json_integer_value(start) + shift);
            json_integer_set(end, json_integer_value(end) + shift);
        } else if (json_integer_value(end) >= changed.first) {
            json_array_remove(kept, i);
        }
    }
}

bool kept_findings_touch(const json_t *kept, const struct text *text, struct extent extent)
{
    for (size_t i = 0; i < json_array_size(kept); i++) {
        json_int_t line = json_integer_value(line_of(json_array_get(kept, i), "start"));
        if (text_line_at(text, extent.start) <= line && line <= text_line_at(text, extent.end))
            return true;
    }
    return false;
}
