#include "protocol/reports/report_json.h"

#include "protocol/json_io.h"
#include "protocol/launch_json.h"

/* In bytes. A line of up to WHOLE_EXCERPT is kept as it is. */
enum {
    WHOLE_EXCERPT = 400,
    LONGEST_MARK = 200,
    CONTEXT = 80,
    CHAIN_BUDGET = 4 << 20, /* For the whole chains of one report. */
    FRAME_BYTES = 48,       /* Beside its names. */
};

const char *severity_name(enum severity severity)
{
    static const char *const names[] = {
        [SEVERITY_ERROR] = "error",
        [SEVERITY_WARNING] = "warning",
        [SEVERITY_NOTE] = "note",
    };
    return names[severity];
}

static void set_text(json_t **object, const char *key, const char *text)
{
    if (text)
        json_put(object, key, json_text_of(text));
}

static void set_number(json_t **object, const char *key, uint32_t number, uint32_t unknown)
{
    if (number != unknown)
        json_put(object, key, json_integer(number));
}

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* The three parts are made text one by one, since that can change their lengths. */
static json_t *excerpt_json(const struct place *place)
{
    struct span line = place->excerpt;
    size_t end = smaller(place->mark_end, line.length);
    size_t start = smaller(place->mark_start, end);
    size_t from = 0;
    size_t to = line.length;
    if (line.length > WHOLE_EXCERPT) {
        if (end - start > LONGEST_MARK)
            end = character_start(line, start + LONGEST_MARK);
        from = start > CONTEXT ? character_start(line, start - CONTEXT) : 0;
        to = character_start(line, smaller(end + CONTEXT, line.length));
    }

    const size_t cuts[] = {from, start, end, to};
    size_t ends[3];
    char text[3 * WHOLE_EXCERPT + 8]; /* A byte becomes three at most; and two ellipses. */
    char *next = stpcpy(text, from ? "…" : "");
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        json_t *part = json_text((struct span){line.data + cuts[i], cuts[i + 1] - cuts[i]});
        if (!part)
            return NULL;
        next = mempcpy(next, json_string_value(part), json_string_length(part));
        json_decref(part);
        ends[i] = (size_t)(next - text);
    }
    next = stpcpy(next, to < line.length ? "…" : "");
    return json_pack("{s:s%,s:i,s:i}", "text", text, (size_t)(next - text), "start", (int)ends[0],
                     "end", (int)ends[1]);
}

static void set_position(json_t **object, const struct place *place)
{
    set_text(object, "file", place->file);
    set_number(object, "line", place->line, 0);
    set_number(object, "column", place->column, 0);
    set_number(object, "end_column", place->end_column, 0);
    set_number(object, "index", place->index, NO_INDEX);
    set_text(object, "binary", place->binary);
    set_text(object, "target", place->target);
    if (place->size) {
        json_put(object, "offset", json_integer((json_int_t)(place->offset & INT64_MAX)));
        set_number(object, "size", place->size, 0);
    }
    if (place->excerpt.length)
        json_put(object, "excerpt", excerpt_json(place));
}

/* Sets the list unless it is empty. */
static void set_list(json_t **object, const char *key, json_t *list)
{
    if (!list || json_array_size(list))
        json_put(object, key, list);
    else
        json_decref(list);
}

/* Once `room` is used up, a chain keeps only its innermost frame and the one that it leads with. */
static json_t *source_json(const struct source_frame *innermost, ptrdiff_t *room)
{
    json_t *frames = json_array();
    bool whole = *room > 0, has_users = false;
    for (const struct source_frame *frame = innermost; frame && (whole || !has_users);
         frame = frame->caller) {
        has_users |= !frame->in_library;
        if (!whole && frame != innermost && frame->in_library)
            continue;
        *room -= (ptrdiff_t)(FRAME_BYTES + strlen(frame->file) +
                             (frame->function ? strlen(frame->function) : 0));
        json_t *entry = json_object();
        set_text(&entry, "file", frame->file);
        set_number(&entry, "line", frame->line, 0);
        set_number(&entry, "column", frame->column, 0);
        set_text(&entry, "function", frame->function);
        if (frame->in_library)
            json_put(&entry, "library", json_true());
        json_push(&frames, entry);
    }
    return frames;
}

static void set_place(json_t **object, const struct place *place, ptrdiff_t *room)
{
    static const char *const authors[] = {[AUTHOR_COMPILER] = "compiler",
                                          [AUTHOR_INLINE_ASM] = "inline-asm"};
    set_position(object, place);
    if (place->source)
        json_put(object, "source", source_json(place->source, room));
    set_text(object, "author", authors[place->author]);
    json_t *expansions = json_array();
    for (; place->expanded_from; place = place->expanded_from) {
        json_t *expansion = json_object();
        set_text(&expansion, "macro", place->macro);
        set_position(&expansion, place->expanded_from);
        json_push(&expansions, expansion);
    }
    set_list(object, "expansions", expansions);
}

static json_t *edit_json(const struct edit *edit)
{
    json_t *object = json_object();
    if (edit->index != NO_INDEX) {
        set_number(&object, "index", edit->index, NO_INDEX);
        set_text(&object, "action", edit->replaces ? "replace" : "insert");
    } else {
        set_text(&object, "file", edit->file);
        set_number(&object, "line", edit->line, 0);
        set_number(&object, "column", edit->column, 0);
        set_number(&object, "end_line", edit->end_line, 0);
        set_number(&object, "end_column", edit->end_column, 0);
    }
    set_text(&object, "text", edit->text);
    return object;
}

static json_t *fix_json(const struct diagnostic *diagnostic)
{
    json_t *edits = json_array();
    FOR_EACH(const struct edit, edit, &diagnostic->edits)
        json_push(&edits, edit_json(edit));
    json_t *fix =
        json_pack("{s:o,s:o}", "description", json_text_of(diagnostic->fix), "edits", edits);
    set_text(&fix, "declined", diagnostic->declined);
    return fix;
}

static json_t *timeline_json(const struct witness_side *side, const struct place *places,
                             ptrdiff_t *room)
{
    static const char *const events[] = {
        [MOMENT_ACCESS] = "access",
        [MOMENT_FINISH] = "finish",
        [MOMENT_BARRIER] = "barrier",
        [MOMENT_SIGNAL] = "signal",
        [MOMENT_BARRIER_WAIT] = "barrier-wait",
    };
    json_t *timeline = json_array();
    FOR_EACH(const struct moment, moment, &side->timeline) {
        json_t *entry = json_object();
        set_text(&entry, "event", events[moment->kind]);
        if (moment->kind != MOMENT_ACCESS && moment->kind != MOMENT_FINISH)
            json_put(&entry, "barrier", json_integer(moment->barrier));
        set_place(&entry, places++, room);
        json_push(&timeline, entry);
    }
    return timeline;
}

static json_t *arguments_json(const argument_list *list)
{
    json_t *arguments = json_object();
    FOR_EACH(const struct witness_argument, argument, list) {
        json_t *name = json_text_of(argument->name); /* A key must be UTF-8. */
        json_put(&arguments, name ? json_string_value(name) : "",
                 name ? json_integer(argument->value) : NULL);
        json_decref(name);
    }
    return arguments;
}

static json_t *pair_json(uint32_t first, uint32_t second)
{
    return json_pack("[I,I]", (json_int_t)first, (json_int_t)second);
}

static json_t *witness_json(const struct diagnostic *diagnostic, ptrdiff_t *room)
{
    const struct witness *witness = diagnostic->witness;
    const struct witness_side *sides = witness->sides;
    json_t *object = json_object(), *timelines = json_array();
    json_put(&object, "waves", pair_json(sides[0].wave, sides[1].wave));
    json_put(&object, "lanes", pair_json(sides[0].lane, sides[1].lane));
    json_put(&object, "kinds", json_pack("[s,s]", sides[0].kind, sides[1].kind));
    json_put(&object, "byte", json_integer(witness->byte));
    json_put(&object, "arguments", arguments_json(&witness->arguments));
    json_put(&object, "trips", pair_json(sides[0].trip, sides[1].trip));
    json_put(&object, "workgroup", workgroup_json(witness->workgroup));
    json_put(&object, "workgroup_assumed", json_boolean(witness->workgroup_assumed));
    for (size_t i = 0; i < COUNT_OF(witness->sides); i++)
        json_push(&timelines, timeline_json(&sides[i], diagnostic->moments[i], room));
    json_put(&object, "timelines", timelines);
    return object;
}

json_t *witness_to_json(const struct diagnostic *diagnostic)
{
    return witness_json(diagnostic, &(ptrdiff_t){CHAIN_BUDGET});
}

static json_t *confirmation_json(const struct confirmation *confirmation)
{
    json_t *object = json_object();
    json_put(&object, "arguments", arguments_json(&confirmation->arguments));
    json_put(&object, "wave", json_integer(confirmation->wave));
    json_put(&object, "workgroup", workgroup_json(confirmation->workgroup));
    json_put(&object, "workgroup_assumed", json_boolean(confirmation->workgroup_assumed));
    return object;
}

static void set_id(json_t **object, const char *key, uint64_t id)
{
    char digits[sizeof "0123456789abcdef"];
    (void)snprintf(digits, sizeof digits, "%016llx", (unsigned long long)id);
    set_text(object, key, digits);
}

static void set_cause(json_t **object, const struct diagnostic *diagnostic)
{
    if (!diagnostic->pattern)
        return;
    set_id(object, "cause", diagnostic->cause_id);
    set_text(object, "pattern", diagnostic->pattern);
    if (diagnostic->rule->severity != SEVERITY_NOTE)
        json_put(object, "margin", json_integer(diagnostic->margin));
    if (diagnostic->code_id)
        set_id(object, "code_id", diagnostic->code_id);
}

static json_t *listing_json(const struct diagnostic *diagnostic)
{
    json_t *listing = json_array();
    FOR_EACH(const struct listed_insn, listed, &diagnostic->listing) {
        json_t *entry = json_object();
        set_position(&entry, &listed->place);
        set_number(&entry, "gap", listed->gap, 0);
        set_number(&entry, "mark", listed->mark, NO_INDEX);
        json_push(&listing, entry);
    }
    return listing;
}

static void set_targets(json_t **object, const struct diagnostic *diagnostic)
{
    if (!diagnostic->targets.count)
        return;
    json_t *targets = json_array();
    for (uint32_t i = 0; i < diagnostic->targets.count; i++)
        json_push(&targets, json_text_of(diagnostic->targets.items[i]));
    set_text(object, "target", diagnostic->targets.items[0]);
    set_list(object, "targets", targets);
}

static json_t *diagnostic_json(const struct diagnostic *diagnostic, ptrdiff_t *room)
{
    json_t *object = json_object();
    set_text(&object, "rule", diagnostic->rule->id);
    set_text(&object, "severity", severity_name(diagnostic->severity));
    set_text(&object, "message", diagnostic->message);
    set_place(&object, &diagnostic->place, room);
    set_text(&object, "function", diagnostic->function);
    set_text(&object, "label", diagnostic->label);
    set_targets(&object, diagnostic);

    json_t *related = json_array();
    FOR_EACH(const struct related_place, other, &diagnostic->related) {
        json_t *entry = json_object();
        set_place(&entry, &other->place, room);
        set_text(&entry, "message", other->message);
        json_push(&related, entry);
    }
    json_put(&object, "related", related);

    json_t *notes = json_array();
    for (uint32_t i = 0; i < diagnostic->notes.count; i++)
        json_push(&notes, json_text_of(diagnostic->notes.items[i]));
    set_list(&object, "notes", notes);
    if (diagnostic->witness)
        json_put(&object, "witness", witness_json(diagnostic, room));
    if (diagnostic->confirmation)
        json_put(&object, "confirmed", confirmation_json(diagnostic->confirmation));
    set_cause(&object, diagnostic);
    if (diagnostic->listing.count)
        json_put(&object, "listing", listing_json(diagnostic));
    set_text(&object, "llvm_fault", diagnostic->llvm_fault);

    if (diagnostic->sites.count) {
        json_t *sites = json_array();
        for (uint32_t i = 0; i < diagnostic->sites.count; i++)
            json_push(&sites, json_integer(diagnostic->sites.items[i]));
        json_put(&object, "sites", sites);
    }

    if (diagnostic->fix)
        json_put(&object, "fix", fix_json(diagnostic));
    set_text(&object, "member", diagnostic->member);
    set_number(&object, "bundle", diagnostic->bundle - 1, UINT32_MAX);
    return object;
}

/* Takes over `result`, and adds all that follows the diagnostics. */
static json_t *with_totals(json_t *result, const struct report *report)
{
    json_put(&result, "complete", json_boolean(report->complete));
    json_put(&result, "instructions", json_integer((json_int_t)report->instructions));
    if (report->lds_accesses.placed || report->lds_accesses.unplaced)
        json_put(&result, "lds_accesses",
                 json_pack("{s:I,s:I}", "placed", (json_int_t)report->lds_accesses.placed,
                           "unplaced", (json_int_t)report->lds_accesses.unplaced));
    json_t *missing = json_array();
    for (uint32_t i = 0; i < report->missing_files.count; i++)
        json_push(&missing, json_text_of(report->missing_files.items[i]));
    set_list(&result, "missing_files", missing);
    if (report->diagnostics.count)
        set_text(&result, "target", report->target);
    set_number(&result, "dropped_warnings", report->dropped_warnings, 0);
    return result;
}

json_t *report_to_json(const struct report *report)
{
    json_t *diagnostics = json_array();
    ptrdiff_t room = CHAIN_BUDGET;
    for (uint32_t i = 0; diagnostics && i < report->diagnostics.count; i++)
        json_push(&diagnostics, diagnostic_json(&report->diagnostics.items[i], &room));
    return with_totals(json_pack("{s:o}", "diagnostics", diagnostics), report);
}

char *report_to_text(const struct report *report, size_t most_bytes, bool *too_long)
{
    struct json_writer out = {0};
    ptrdiff_t room = CHAIN_BUDGET;
    json_write_text(&out, "{\"diagnostics\":[");
    for (uint32_t i = 0; !out.failed && out.length <= most_bytes && i < report->diagnostics.count;
         i++) {
        json_write_text(&out, i ? "," : "");
        json_write(&out, diagnostic_json(&report->diagnostics.items[i], &room), 0);
    }
    json_write_text(&out, "],");
    json_write(&out, with_totals(json_object(), report), JSON_EMBED);
    json_write_text(&out, "}");
    *too_long = out.length > most_bytes;
    out.failed |= *too_long;
    return json_writer_finish(&out);
}
