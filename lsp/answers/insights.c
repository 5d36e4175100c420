/* Hovers and inlay hints: what is in flight at an instruction, and what a wait retires. */
#include "lsp/answers/answers.h"
#include "lsp/answers/rule_links.h"
#include "protocol/json_io.h"

enum {
    MAX_LISTED = 16,
    MAX_WAITS_IN_HOVER = 4,
    MAX_REGISTERS_IN_HINT = 3,
};

/* The insights of one line: several if it invokes a macro. */
struct line_insights {
    const struct check *check;
    const struct insight *first, *end;
    uint32_t line;
};

static struct line_insights before_first_line(const struct review *review)
{
    const struct check *check = review->stand_in ? &review->steady : &review->actual;
    return (struct line_insights){.check = check, .end = check->report.insights.items};
}

static uint32_t line_of(const struct check *check, const struct insight *insight)
{
    struct location site = check_locate(check, &insight->place);
    return site.version == check->viewed ? text_line_at(&site.version->text, site.extent.start)
                                         : NO_LINE;
}

static bool next_line(const struct review *review, struct line_insights *group)
{
    const struct report *report = &group->check->report;
    if (!report->insights.count)
        return false;
    const struct insight *last = report->insights.items + report->insights.count;
    while (group->end != last) {
        group->first = group->end;
        group->line = line_of(group->check, group->first);
        while (group->end != last && line_of(group->check, group->end) == group->line)
            group->end++;
        if (group->line != NO_LINE && !(review->stand_in && group->line == review->half_typed))
            return true;
    }
    return false;
}

/* Markdown's code span, which the user's text must not be able to close. */
static const char *quoted(struct arena *arena, struct span code)
{
    char *inside = arena_string(arena, code);
    for (char *at = inside; (at = strpbrk(at, "`\t\r\n")); at++)
        *at = *at == '`' ? '\'' : ' ';
    return arena_printf(arena, "`%s`", inside);
}

static const char *origin_of(struct arena *arena, const struct check *check,
                             const struct flight *flight)
{
    enum {
        LONGEST = 100
    };
    if (flight->from_caller)
        return "whatever the caller left";
    struct location site = check_locate(check, &flight->place);
    uint32_t line = text_line_at(&site.version->text, site.extent.start);
    struct span code = text_span(&site.version->text, site.extent);
    code.length = code.length < LONGEST ? code.length : LONGEST;
    if (site.version == check->viewed || !site.version->path)
        return arena_printf(arena, "line %u: %s", line + 1, quoted(arena, code));
    return arena_printf(arena, "line %u of %s: %s", line + 1,
                        quoted(arena, span_of(basename(site.version->path))), quoted(arena, code));
}

static void list_flights(struct arena *arena, text_buffer *text, const struct check *check,
                         const char *heading, const flight_list *flights)
{
    text_printf(arena, text, "%s:%s\n", heading, flights->count ? "" : " nothing");
    for (uint32_t i = 0; i < flights->count && i < MAX_LISTED; i++) {
        const struct flight *flight = &flights->items[i];
        text_printf(arena, text, "- %s (", origin_of(arena, check, flight));
        if (flight->registers)
            text_printf(arena, text, "`%s`, ", flight->registers);
        text_printf(arena, text, "done at %s %u)\n", flight->counter, flight->count);
    }
    if (flights->count > MAX_LISTED)
        text_printf(arena, text, "- and %u more\n", flights->count - MAX_LISTED);
    text_append(arena, text, span_of("\n"));
}

static void describe_line(struct arena *arena, text_buffer *text, const struct line_insights *group)
{
    const struct insight *last = group->end - 1;
    bool several = group->first != last;
    unsigned waits = 0;
    for (const struct insight *insight = group->first; insight != group->end; insight++)
        if (insight->is_wait && waits++ < MAX_WAITS_IN_HOVER)
            list_flights(arena, text, group->check,
                         several ? arena_printf(arena, "Wait %u retires", waits) : "Retires",
                         &insight->retired);
    if (waits > MAX_WAITS_IN_HOVER)
        text_printf(arena, text, "%u more waits follow.\n\n", waits - MAX_WAITS_IN_HOVER);
    const char *heading = last->is_wait ? "Stays in flight" : "In flight";
    list_flights(arena, text, group->check, several ? "In flight at the last instruction" : heading,
                 &last->pending);
}

static void describe_rules(struct review *review, text_buffer *text, struct extent extent)
{
    struct arena *arena = &review->snapshot.arena;
    const struct client *client = review->client;
    FOR_EACH(const struct shown, shown, &review->shown) {
        if (!review_shows_at(review, shown, extent))
            continue;
        const struct rule *rule = shown->diagnostic->rule;
        const char *name = quoted(arena, span_of(rule->id));
        if (text->count && strstr(text->items, name))
            continue;
        if (client->markdown && client->rule_pages)
            name =
                arena_printf(arena, "[%s](%s)", name, rule_link(arena, client->rule_pages, rule));
        text_printf(arena, text, "%s: %s.\n\n", name, rule->summary);
    }
}

json_t *answer_hover(struct review *review, const struct question *question)
{
    const struct text *viewed = &review->actual.viewed->text;
    uint32_t line = text_line_at(viewed, question->extent.start);
    text_buffer text = {0};
    describe_rules(review, &text, question->extent);
    for (struct line_insights group = before_first_line(review); next_line(review, &group);) {
        if (group.line == line) {
            describe_line(&review->snapshot.arena, &text, &group);
            break;
        }
    }
    if (!text.count)
        return json_null();
    return json_pack("{s:{s:s,s:o},s:o}", "contents", "kind",
                     review->client->markdown ? "markdown" : "plaintext", "value",
                     json_text((struct span){text.items, text.count - strlen("\n\n")}), "range",
                     text_range(viewed, review->client->encoding, text_trimmed_line(viewed, line)));
}

/* The registers if they are few and known; otherwise how many operations each counter has. */
static const char *glance(struct arena *arena, const flight_list *flights)
{
    bool by_register = flights->count <= MAX_REGISTERS_IN_HINT;
    FOR_EACH(const struct flight, flight, flights)
        by_register &= flight->registers != NULL;
    text_buffer text = {0};
    struct name_table counts = {0};
    FOR_EACH(const struct flight, flight, flights)
        ++*(uint32_t *)name_table_get(arena, &counts,
                                      span_of(by_register ? flight->registers : flight->counter),
                                      sizeof(uint32_t));
    FOR_EACH(const struct flight, flight, flights) {
        const char *name = by_register ? flight->registers : flight->counter;
        uint32_t *count = name_table_find(arena, &counts, span_of(name));
        if (*count)
            text_printf(arena, &text, "%s%s%s", text.count ? ", " : "",
                        by_register ? "" : arena_printf(arena, "%u on ", *count), name);
        *count = 0;
    }
    return text.count ? text.items : "nothing";
}

/* Every wait has a hint, and another instruction only where what is in flight has changed. */
json_t *answer_inlay_hints(struct review *review, const struct question *question)
{
    (void)question;
    struct arena *arena = &review->snapshot.arena;
    const struct text *viewed = &review->actual.viewed->text;
    json_t *hints = json_array();
    const char *before = "nothing";
    for (struct line_insights group = before_first_line(review); next_line(review, &group);) {
        const struct insight *last = group.end - 1;
        const char *pending = glance(arena, &last->pending);
        const char *label = NULL;
        if (last->is_wait && last == group.first)
            label = arena_printf(arena, "retires %s%s%s", glance(arena, &last->retired),
                                 last->pending.count ? "; in flight: " : "",
                                 last->pending.count ? pending : "");
        else if (strcmp(pending, before) != 0)
            label = arena_printf(arena, "in flight: %s", pending);
        before = pending;
        if (label)
            json_array_append_new(hints,
                                  json_pack("{s:o,s:o,s:b}", "position",
                                            text_position(viewed, review->client->encoding,
                                                          text_line(viewed, group.line).end),
                                            "label", json_text_of(label), "paddingLeft", true));
    }
    return hints;
}
