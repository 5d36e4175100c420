/* Draws a race as two timelines side by side. Each moment gets a rank from the barriers around it,
 * and the two columns are merged by rank, so barriers of one number share a row. */
#include "protocol/reports/witness_words.h"
#include "protocol/terminal/page.h"

enum {
    PAGE_WIDTH = 100,
    COLUMN_WIDTH = 38,
    LONGEST_FILE_NAME = 12,
};

/* Within the ranks of one barrier. What follows its halves has two each: accesses come before
 * finishes, so that they are seen to overlap. */
enum {
    RANK_SIGNAL = 0,
    RANK_AFTER_SIGNAL = 1,
    RANK_WAIT = 3,
    RANK_AFTER_WAIT = 4,
    RANKS_PER_BARRIER = 6,
};

struct column {
    const json_t *moments;
    const char *kind;
    size_t next;
    uint64_t between; /* The rank of an access. */
    bool in_flight;
};

static bool is_event(const json_t *moment, const char *event)
{
    return !strcmp(json_member_text(moment, "event"), event);
}

static uint64_t first_rank_of(const json_t *barrier)
{
    return (uint64_t)number_or_unknown(barrier, "barrier") * RANKS_PER_BARRIER;
}

static uint64_t rank_of(const struct column *column, const json_t *moment)
{
    if (!moment)
        return UINT64_MAX;
    if (!json_object_get(moment, "barrier"))
        return column->between + is_event(moment, "finish");
    return first_rank_of(moment) + (is_event(moment, "barrier-wait") ? RANK_WAIT : RANK_SIGNAL);
}

static struct column column_of(const json_t *witness, size_t side)
{
    const char *kind = json_string_value(witness_side(witness, "kinds", side));
    struct column column = {.moments = witness_side(witness, "timelines", side),
                            .kind = kind ? kind : "access",
                            .between = RANK_AFTER_WAIT};
    /* What comes before the first barrier shown lies just before it. */
    for (size_t i = json_array_size(column.moments); i-- > 0;) {
        const json_t *moment = json_array_get(column.moments, i);
        if (json_object_get(moment, "barrier"))
            column.between = rank_of(&column, moment) - 2;
    }
    return column;
}

static const char *row_of(struct page *page, const json_t *moment)
{
    struct mark mark = mark_read(moment, "");
    return mark_row_name(page, &mark, 0);
}

/* A line number means the file of the diagnostic, unless another is named. Compiled code is
 * better known by its line in the source. */
static const char *other_file(struct page *page, const json_t *moment)
{
    struct mark mark = mark_read(moment, "");
    if (mark.frame) {
        const char *source = basename(json_member_text(mark.frame, "file"));
        return arena_printf(&page->arena, " (%s:%lld)",
                            paint_width(span_of(source)) <= LONGEST_FILE_NAME ? source : "source",
                            number_or_unknown(mark.frame, "line"));
    }
    if (!mark_is_in_text(&mark) || !strcmp(mark.file, json_member_text(page->diagnostic, "file")))
        return "";
    const char *name = basename(mark.file);
    return paint_width(span_of(name)) <= LONGEST_FILE_NAME
               ? arena_printf(&page->arena, " (%s)", name)
               : " (other file)";
}

static const char *take_moment(struct page *page, struct column *column, int row_width)
{
    const json_t *moment = json_array_get(column->moments, column->next++);
    const char *words;
    if (json_object_get(moment, "barrier")) {
        bool signals = is_event(moment, "signal");
        column->between = first_rank_of(moment) + (signals ? RANK_AFTER_SIGNAL : RANK_AFTER_WAIT);
        words = arena_printf(&page->arena, "=%c= %s %lld", column->in_flight ? '|' : '=',
                             signals                       ? "signal"
                             : is_event(moment, "barrier") ? "barrier"
                                                           : "wait for barrier",
                             number_or_unknown(moment, "barrier"));
    } else {
        column->in_flight = is_event(moment, "access");
        words = arena_printf(&page->arena, column->in_flight ? " *  %s issued" : " '  %s done",
                             column->kind);
    }
    return arena_printf(&page->arena, "%*s %s%s", row_width, row_of(page, moment), words,
                        other_file(page, moment));
}

static void put_row(struct page *page, const char *const cells[2], const enum style styles[2])
{
    page_put_gutter(page, "", STYLE_FRAME, "|");
    fputs(" ", page->terminal->stream);
    page_put(page, styles[0], cells[0]);
    size_t width = paint_width(span_of(cells[0]));
    if (*cells[1])
        fprintf(page->terminal->stream, "%*s", width < COLUMN_WIDTH ? COLUMN_WIDTH - (int)width : 1,
                "");
    page_put(page, styles[1], cells[1]);
    page_end_line(page);
}

/* False when both columns have ended. */
static bool put_next_row(struct page *page, struct column columns[2], int row_width)
{
    const json_t *moments[2];
    uint64_t ranks[2];
    for (size_t side = 0; side < 2; side++) {
        moments[side] = json_array_get(columns[side].moments, columns[side].next);
        ranks[side] = rank_of(&columns[side], moments[side]);
    }
    if (!moments[0] && !moments[1])
        return false;
    const char *cells[2] = {"", ""};
    enum style styles[2];
    for (size_t side = 0; side < 2; side++) {
        bool is_due = moments[side] && ranks[side] <= ranks[!side];
        if (is_due)
            cells[side] = take_moment(page, &columns[side], row_width);
        else if (columns[side].in_flight)
            cells[side] = arena_printf(&page->arena, "%*s  |", row_width, "");
        styles[side] =
            is_due && json_object_get(moments[side], "barrier") ? STYLE_FRAME : page->accent;
    }
    put_row(page, cells, styles);
    return true;
}

static void put_timelines(struct page *page, const json_t *witness)
{
    struct column columns[2] = {column_of(witness, 0), column_of(witness, 1)};
    int row_width = 0;
    for (size_t side = 0; side < 2; side++)
        for (size_t i = 0; i < json_array_size(columns[side].moments); i++) {
            int width = (int)strlen(row_of(page, json_array_get(columns[side].moments, i)));
            row_width = width > row_width ? width : row_width;
        }
    const char *titles[2];
    for (size_t side = 0; side < 2; side++)
        titles[side] = arena_printf(&page->arena, "%*s wave %lld", row_width, "",
                                    json_integer_value(witness_side(witness, "waves", side)));
    put_row(page, titles, (enum style[]){STYLE_STRONG, STYLE_STRONG});
    while (put_next_row(page, columns, row_width))
        continue;
    page_put_rule(page);
}

static void put_facts(struct page *page, const json_t *witness)
{
    phrase_list phrases = witness_phrases(&page->arena, witness);
    size_t indent = (size_t)page->gutter + strlen(" = witness:"), width = indent;
    page_put_gutter(page, "", STYLE_FRAME, "= ");
    page_put(page, STYLE_STRONG, "witness");
    page_put(page, STYLE_PLAIN, ":");
    for (uint32_t i = 0; i < phrases.count; i++) {
        const char *phrase =
            arena_printf(&page->arena, " %s%s", phrases.items[i], i + 1 < phrases.count ? "," : "");
        if (width + paint_width(span_of(phrase)) > PAGE_WIDTH) {
            fprintf(page->terminal->stream, "\n%*s", (int)indent, "");
            width = indent;
        }
        page_put(page, STYLE_PLAIN, phrase);
        width += paint_width(span_of(phrase));
    }
    page_end_line(page);
}

void page_put_witness(struct page *page, const json_t *witness)
{
    put_timelines(page, witness);
    put_facts(page, witness);
}
