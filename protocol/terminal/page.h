/* One diagnostic while it is drawn, shared by terminal.c and the files of this folder. */
#ifndef WAVELINT_PROTOCOL_TERMINAL_PAGE_H
#define WAVELINT_PROTOCOL_TERMINAL_PAGE_H

#include "protocol/json_io.h"
#include "protocol/terminal/paint.h"

enum {
    UNKNOWN = -1
};

struct mark {
    const char *file; /* Empty when unknown, as `label` may be. */
    json_int_t line, column, index;
    json_int_t offset, size; /* In machine code. */
    const char *binary;
    struct span excerpt, line_before;
    size_t start, end;
    const char *label;
    const json_t *frame; /* That its source leads with; may be NULL. */
    bool is_quoted;      /* That frame has a mark of its own. */
    bool primary;
    uint32_t snippet, order;
};

typedef VECTOR(struct mark) mark_list;

struct page {
    const struct terminal *terminal;
    const json_t *diagnostic;
    struct arena arena;
    enum style accent;
    int gutter;
    mark_list marks, source_marks; /* On instructions, and on the lines they were compiled from. */
};

/* marks.c */

json_int_t number_or_unknown(const json_t *object, const char *key);
struct mark mark_read(const json_t *place, const char *label);
/* The number beside the quoted line. */
json_int_t mark_row(const struct mark *mark);
bool mark_is_in_text(const struct mark *mark);
/* A stream or a code object is one snippet, whatever source files its instructions name. */
bool marks_share_snippet(const struct mark *a, const struct mark *b);
/* The first place is the primary one. Each brings the invocations that led to it. */
void page_add_place(struct page *page, const json_t *place, const char *label);
void marks_add(struct arena *arena, mark_list *marks, struct mark mark);
void marks_sort(mark_list *marks);

/* page.c */

void page_put(const struct page *page, enum style style, const char *text);
void page_end_line(const struct page *page);
void page_put_gutter(struct page *page, const char *row, enum style style, const char *sign);
void page_put_rule(struct page *page);
void page_put_code(struct page *page, const char *row, enum style style, struct span code);
void page_put_aside(struct page *page, const char *kind, const char *text);
void page_put_arrow(struct page *page, const char *arrow, const struct mark *mark);
/* An index is told from a line number by a `#`. */
const char *page_row_name(struct page *page, json_int_t row, bool in_stream);
const char *mark_row_name(struct page *page, const struct mark *mark, json_int_t more_rows);
/* The file, line and column; the place's name adds any offset or index. */
const char *mark_position_name(struct page *page, const struct mark *mark);
const char *mark_place_name(struct page *page, const struct mark *mark);

/* fix.c */

/* Makes room for the rows of the marks, and for those that the edits add. */
void page_fit_gutter(struct page *page, const json_t *edits);
void page_put_fix(struct page *page, const json_t *fix);

/* source.c */

/* Gives the mark's frame a mark of its own, if its text is known. */
void page_add_source(struct page *page, struct mark *code);
const char *frame_name(struct page *page, const json_t *frame);
/* The chains and the authors of the finding and of its cause. */
void page_put_origins(struct page *page);

/* witness.c */

void page_put_witness(struct page *page, const json_t *witness);

#endif
