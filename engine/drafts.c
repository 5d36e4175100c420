#include "engine/drafts.h"

#include <stdlib.h>

#include "base/search.h"

static struct draft *draft_of_text(struct drafts *drafts, const char *name, struct span text)
{
    for (uint32_t i = 0; i < drafts->list.count; i++) {
        struct draft *draft = drafts->list.items[i];
        if (draft->original.data == text.data && draft->original.length == text.length)
            return draft;
    }
    struct draft *draft = ARENA_NEW(drafts->arena, struct draft, 1);
    *draft = (struct draft){.name = name, .original = text, .previous = text, .text = text};
    *VECTOR_PUSH(drafts->arena, &drafts->list) = draft;
    return draft;
}

struct draft *drafts_find(struct drafts *drafts, const char *name)
{
    struct draft **known =
        name_table_find(drafts->arena, &drafts->by_name, span_of(name ? name : ""));
    return known ? *known : NULL;
}

static struct draft *find_or_add(struct drafts *drafts, const char *name, struct span text)
{
    struct draft *draft = drafts_find(drafts, name);
    if (draft)
        return draft;
    const char *kept = arena_string(drafts->arena, span_of(name ? name : ""));
    draft = draft_of_text(drafts, name ? kept : NULL, text);
    *(struct draft **)name_table_get(drafts->arena, &drafts->by_name, span_of(kept),
                                     sizeof(struct draft *)) = draft;
    return draft;
}

void drafts_open(struct drafts *drafts, struct arena *arena, const struct check_request *request)
{
    *drafts = (struct drafts){.arena = arena, .includes = request->includes};
    find_or_add(drafts, request->name, request->text);
}

static bool resolve(void *self, struct include_query *query)
{
    struct drafts *drafts = self;
    if (!drafts->includes.resolve || !drafts->includes.resolve(drafts->includes.self, query))
        return false;
    /* Running out of memory here must unwind the check, not jump over it. */
    drafts->arena->guard = query->arena->guard;
    query->text = find_or_add(drafts, query->name, query->text)->text;
    return true;
}

void drafts_check(struct drafts *drafts, struct check_request request, struct report *report)
{
    struct guard *own = drafts->arena->guard;
    request.text = drafts->list.items[0]->text;
    request.includes = (struct includes){resolve, drafts};
    engine_check(&request, report);
    drafts->arena->guard = own;
}

/* Both ends count, so that two insertions at one place meet. */
static bool is_claimed(const struct draft *draft, struct span bytes)
{
    size_t start = (size_t)(bytes.data - draft->text.data);
    for (size_t at = start; draft->claimed && at <= start + bytes.length; at++)
        if (bits_test(draft->claimed, at))
            return true;
    return false;
}

bool drafts_stage(struct drafts *drafts, const struct diagnostic *diagnostic, const char *tag)
{
    FOR_EACH(const struct edit, edit, &diagnostic->edits)
        if (!edit->bytes.data || is_claimed(drafts_find(drafts, edit->file), edit->bytes))
            return false;
    FOR_EACH(const struct edit, edit, &diagnostic->edits) {
        struct draft *draft = drafts_find(drafts, edit->file);
        size_t start = (size_t)(edit->bytes.data - draft->text.data);
        struct splice splice = {.start = start,
                                .end = start + edit->bytes.length,
                                .text = edit->text,
                                .tag = tag,
                                .order = draft->staged.count};
        *VECTOR_PUSH(drafts->arena, &draft->staged) = splice;
        if (!draft->claimed)
            draft->claimed = ARENA_NEW(drafts->arena, uint64_t, WORDS_FOR(draft->text.length + 1));
        for (size_t at = splice.start; at <= splice.end; at++)
            bits_set(draft->claimed, at);
    }
    return true;
}

static int compare_splices(const void *left, const void *right)
{
    const struct splice *a = left, *b = right;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    if (a->end != b->end)
        return a->end < b->end ? -1 : 1;
    return a->order < b->order ? -1 : 1;
}

static void apply(struct arena *arena, struct draft *draft)
{
    draft->previous = draft->text;
    draft->applied.count = 0;
    if (!draft->staged.count)
        return;
    qsort(draft->staged.items, draft->staged.count, sizeof(struct splice), compare_splices);
    text_buffer text = {0};
    size_t copied = 0;
    FOR_EACH(struct splice, splice, &draft->staged) {
        text_append(arena, &text, (struct span){draft->text.data + copied, splice->start - copied});
        splice->new_start = text.count;
        text_append(arena, &text, span_of(splice->text));
        splice->new_end = text.count;
        copied = splice->end;
        *VECTOR_PUSH(arena, &draft->applied) = *splice;
    }
    text_append(arena, &text,
                (struct span){draft->text.data + copied, draft->text.length - copied});
    draft->text = (struct span){text.items, text.count};
    draft->staged.count = 0;
    draft->claimed = NULL;
}

void drafts_apply(struct drafts *drafts)
{
    for (uint32_t i = 0; i < drafts->list.count; i++)
        apply(drafts->arena, drafts->list.items[i]);
}

const char *drafts_blame(struct drafts *drafts, const struct place *place)
{
    const struct draft *draft = drafts_find(drafts, place->file);
    if (!draft || !place->excerpt.data)
        return NULL;
    size_t line_end =
        (uintptr_t)place->excerpt.data - (uintptr_t)draft->text.data + place->excerpt.length;
    uint32_t before;
    BISECT(before, draft->applied.count, draft->applied.items[before].new_start < line_end);
    const struct splice *last = before ? &draft->applied.items[before - 1] : NULL;
    return last && last->new_end + place->excerpt.length > line_end ? last->tag : NULL;
}

void drafts_undo(struct drafts *drafts)
{
    for (uint32_t i = 0; i < drafts->list.count; i++)
        drafts->list.items[i]->text = drafts->list.items[i]->previous;
}

void drafts_reset(struct drafts *drafts)
{
    for (uint32_t i = 0; i < drafts->list.count; i++)
        drafts->list.items[i]->text = drafts->list.items[i]->original;
}
