/* Code actions: a diagnostic's own fix, allowing its rule there, and fixing everything. */
#include "engine/fixer.h"
#include "lsp/answers/answers.h"
#include "lsp/answers/changes.h"
#include "protocol/json_io.h"
#include "readers/text/spans.h"
#include "readers/text/statement.h"

enum {
    MAX_ACTIONS = 100,
    TRIGGER_AUTOMATIC = 2,
};

/* The list of a WorkspaceEdit that holds the version's edits. */
static json_t *edits_of(const struct client *client, json_t *whole,
                        const struct file_version *version)
{
    if (!client->versioned_edits) {
        json_t *changes = json_object_get(whole, "changes");
        if (!json_object_get(changes, version->uri))
            json_object_set_new(changes, version->uri, json_array());
        return json_object_get(changes, version->uri);
    }
    json_t *changes = json_object_get(whole, "documentChanges");
    for (size_t i = 0; i < json_array_size(changes); i++) {
        const json_t *document = json_object_get(json_array_get(changes, i), "textDocument");
        if (span_is(json_span(json_object_get(document, "uri")), version->uri))
            return json_object_get(json_array_get(changes, i), "edits");
    }
    json_t *change =
        json_pack("{s:{s:s,s:o},s:[]}", "textDocument", "uri", version->uri, "version",
                  version->revision ? json_integer(version->client_version) : json_null(), "edits");
    return json_array_append_new(changes, change) ? NULL : json_object_get(change, "edits");
}

static void add_edit(const struct client *client, json_t *action, struct location site,
                     struct span text)
{
    json_array_append_new(edits_of(client, json_object_get(action, "edit"), site.version),
                          json_pack("{s:o,s:o}", "range",
                                    text_range(&site.version->text, client->encoding, site.extent),
                                    "newText", json_text(text)));
}

static json_t *action_new(const struct client *client, const char *kind, const char *title)
{
    json_t *edit = client->versioned_edits ? json_pack("{s:[]}", "documentChanges")
                                           : json_pack("{s:{}}", "changes");
    return json_pack("{s:o,s:s,s:o}", "title", json_text_of(title), "kind", kind, "edit", edit);
}

static json_t *quick_fix_new(struct review *review, const struct shown *shown, const char *title)
{
    json_t *action = action_new(review->client, "quickfix", title);
    json_object_set_new(action, "diagnostics", json_pack("[o]", diagnostic_to_lsp(review, shown)));
    return action;
}

static struct location site_of_edit(const struct check *check, const struct edit *edit)
{
    struct location site = {.version = check_file(check, edit->file)};
    if (site.version)
        site.extent = (struct extent){
            text_offset_of_column(&site.version->text, edit->line, edit->column),
            text_offset_of_column(&site.version->text, edit->end_line, edit->end_column)};
    return site;
}

static const char *fix_title(struct arena *arena, const struct shown *shown)
{
    const struct diagnostic *diagnostic = shown->diagnostic;
    char *title = arena_string(arena, span_of(diagnostic->fix));
    if (*title >= 'a' && *title <= 'z')
        *title -= 'a' - 'A';
    const char *file = diagnostic->edits.items[0].file;
    if (check_file(shown->check, file) == shown->anchor.version || !file)
        return title;
    return arena_printf(arena, "%s in %s", title, basename(file));
}

/* NULL if there is none. */
static json_t *own_fix(struct review *review, const struct shown *shown)
{
    if (!shown->diagnostic->fix || !shown->diagnostic->edits.count)
        return NULL;
    json_t *action = quick_fix_new(review, shown, fix_title(&review->snapshot.arena, shown));
    json_object_set_new(action, "isPreferred", json_true());
    FOR_EACH(const struct edit, edit, &shown->diagnostic->edits) {
        struct location site = site_of_edit(shown->check, edit);
        if (!site.version || review_is_half_typed(review, site)) {
            json_decref(action);
            return NULL;
        }
        add_edit(review->client, action, site, span_of(edit->text));
    }
    return action;
}

/* That of the line before, since the last line has none. */
static struct span line_ending(const struct text *text, uint32_t line)
{
    if (text->line_starts.count == 1)
        return span_of("\n");
    line -= line > 0;
    return text_span(text,
                     (struct extent){text_line(text, line).end, text->line_starts.items[line + 1]});
}

/* A block comment can put a part of a statement on a later line than its first. */
static uint32_t first_line_of_statement(struct arena *arena, const struct text *text,
                                        uint32_t offset)
{
    uint32_t line = text_line_at(text, offset);
    if (!span_holds(text_span(text, (struct extent){text_line(text, line).start, offset}), "*/"))
        return line;
    struct span whole = text_whole(text);
    struct source_statement statement = {0};
    const char *start = whole.data;
    for (const char *next = start; next <= whole.data + offset && next < span_end(whole);) {
        start = next;
        next = statement_scan(arena, start, span_end(whole), &statement);
    }
    return text_line_at(text, (uint32_t)(start - whole.data));
}

/* On a line of its own, which needs no regard for the comments that the line has. */
static json_t *allowance(struct review *review, const struct shown *shown)
{
    const struct rule *rule = shown->diagnostic->rule;
    if (rule_is_input(rule))
        return NULL;
    struct arena *arena = &review->snapshot.arena;
    const struct text *text = &shown->anchor.version->text;
    uint32_t line = first_line_of_statement(arena, text, shown->anchor.extent.start);
    struct extent indent = {text_line(text, line).start, text_trimmed_line(text, line).start};
    text_buffer comment = {0};
    text_append(arena, &comment, text_span(text, indent));
    text_printf(arena, &comment, "; wavelint: allow %s", rule->id);
    text_append(arena, &comment, line_ending(text, line));
    json_t *action = quick_fix_new(review, shown, arena_printf(arena, "Allow %s here", rule->id));
    add_edit(review->client, action,
             (struct location){shown->anchor.version, {indent.start, indent.start}},
             span_of(comment.items));
    return action;
}

static void add_fixed_file(struct review *review, json_t *action, const struct fixed_file *file)
{
    struct arena *arena = &review->snapshot.arena;
    const struct file_version *version =
        file->is_input ? review->actual.root : check_file(&review->actual, file->name);
    struct text fixed = {0};
    text_splice(arena, &fixed, (struct extent){0}, file->text);
    change_list changes = changes_between(arena, &version->text, &fixed);
    FOR_EACH(const struct change, change, &changes)
        add_edit(review->client, action, (struct location){version, change->old}, change->new);
}

/* NULL if it would change nothing. Around a half-typed line, the fixes might be the wrong ones. */
static json_t *fix_all_action(struct review *review)
{
    if (!review->actual.request.text.data || !review->shown.count || review->stand_in)
        return NULL;
    struct fix_result result;
    fix_all(&review->actual.request, FIX_ERRORS_AND_WARNINGS, &result);
    json_t *action = result.files.count
                         ? action_new(review->client, FIX_ALL_KIND, "Fix all that wavelint can")
                         : NULL;
    FOR_EACH(const struct fixed_file, file, &result.files)
        add_fixed_file(review, action, file);
    fix_result_free(&result);
    return action;
}

/* Takes over the action, which may be NULL. Two operands of one instruction may ask for the same.
 */
static void offer(json_t *actions, json_t *action)
{
    for (size_t i = 0; action && i < json_array_size(actions); i++) {
        json_t *earlier = json_array_get(actions, i);
        if (json_equal(json_object_get(earlier, "edit"), json_object_get(action, "edit"))) {
            json_array_extend(json_object_get(earlier, "diagnostics"),
                              json_object_get(action, "diagnostics"));
            json_decref(action);
            return;
        }
    }
    json_array_append_new(actions, action);
}

static void offer_each(struct review *review, struct extent extent, json_t *actions,
                       json_t *(*make)(struct review *review, const struct shown *shown))
{
    size_t most = json_array_size(actions) + MAX_ACTIONS;
    FOR_EACH(const struct shown, shown, &review->shown)
        if (json_array_size(actions) < most && review_shows_at(review, shown, extent))
            offer(actions, make(review, shown));
}

/* A kind covers those that add parts to it. */
static bool is_named(const json_t *only, const char *kind)
{
    for (size_t i = 0; i < json_array_size(only); i++) {
        struct span named = json_span(json_array_get(only, i));
        if (named.length && named.length <= strlen(kind) &&
            !memcmp(kind, named.data, named.length) &&
            (!kind[named.length] || kind[named.length] == '.'))
            return true;
    }
    return false;
}

bool actions_are_asked_for(const struct question *question)
{
    const json_t *context = json_object_get(question->params, "context");
    return json_array_size(json_object_get(context, "only")) ||
           json_integer_value(json_object_get(context, "triggerKind")) != TRIGGER_AUTOMATIC;
}

json_t *answer_code_actions(struct review *review, const struct question *question)
{
    const json_t *context = json_object_get(question->params, "context");
    const json_t *only = json_object_get(context, "only");
    json_t *actions = json_array();
    if (!review->client->action_literals)
        return actions;
    if (!json_array_size(only) || is_named(only, "quickfix")) {
        offer_each(review, question->extent, actions, own_fix);
        offer_each(review, question->extent, actions, allowance);
    }
    /* It takes several checks, too many for each move of the cursor. */
    if (json_array_size(only) ? is_named(only, FIX_ALL_KIND) : actions_are_asked_for(question))
        json_array_append_new(actions, fix_all_action(review));
    return actions;
}
