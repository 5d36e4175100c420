/* Finds the parts of a comment that are meant for wavelint. */
#ifndef WAVELINT_READERS_COMMENTS_REMARKS_H
#define WAVELINT_READERS_COMMENTS_REMARKS_H

#include "readers/text/characters.h"

/* A `wavelint:` comment. */
struct remark {
    struct span comment; /* From the comment's marker, or its own line, to the end of `text`. */
    struct span text;    /* What follows the colon. */
    struct span prose;   /* What it follows on its line, unless that is only marks; or empty. */
    struct span sequel;  /* After a line comment, the text of one on the next line; or empty. */
};

typedef VECTOR(struct remark) remark_list;

/* The first word in the text that is `wavelint` in some case or spacing; or an empty span. */
struct span remarks_next_name(struct span text);

/* Appends those of one comment, which starts with its marker. It lies in a text that ends at
 * `text_end`. */
void remarks_find(struct arena *arena, struct span comment, const char *text_end, bool after_code,
                  remark_list *remarks);

#endif
