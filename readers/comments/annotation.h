/* What an author states beside the code: `wavelint:` comments, and the words of an intent. */
#ifndef WAVELINT_READERS_COMMENTS_ANNOTATION_H
#define WAVELINT_READERS_COMMENTS_ANNOTATION_H

#include "model/program.h"
#include "readers/comments/remarks.h"

/* The values as written; `data` is NULL for those left out. */
struct intent_words {
    struct span ordering, failure, scope, space;
};

enum annotation_kind {
    ANNOTATION_SETTINGS,
    ANNOTATION_ACCESS,
    ANNOTATION_FENCE,
    ANNOTATION_ALLOW,
};

struct annotation {
    enum annotation_kind kind;
    struct span target; /* `data` is NULL when it is left out. */
    unsigned wave;
    bool tgsplit, cumode;
    enum convention_id convention;
    struct launch launch;
    struct intent_words words;
    VECTOR(const char *) rules;
};

/* Reads what follows `wavelint:`. Returns NULL, or what is wrong. */
const char *annotation_parse(struct arena *arena, struct span text, struct annotation *annotation);

/* Likewise, but refuses what could hide a finding if it stands within prose. */
const char *annotation_read(struct arena *arena, const struct remark *remark,
                            struct annotation *annotation);

/* Stores the convention that the comment states, if any. Returns NULL, or why not. */
const char *annotation_state_convention(struct arena *arena, const struct annotation *annotation,
                                        enum convention_id *stated);

/* Gives the program's last instruction, a memory access, the intent that the words
 * state. Returns NULL, or why they do not suit it. */
const char *annotation_set_intent(struct program *program, const struct intent_words *words);

/* Likewise makes the last instruction, a plain T_PSEUDO one, a fence. */
const char *annotation_make_fence(struct program *program, const struct intent_words *words);

#endif
