/* A finding uses up one entry with its file and fingerprint. Where findings outnumber entries, the
 * context decides which are known: it is compared whole in a first pass, then less and less of it.
 * Each pass has a queue of entries for each key, so all the work is linear. */
#include "cli/baseline/baseline.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/baseline/file.h"
#include "cli/fix/sources.h"
#include "cli/inputs/file_names.h"
#include "cli/usage.h"
#include "project/paths.h"
#include "protocol/json_io.h"

/* A bit for each part of the context that must agree. */
static const unsigned passes[] = {07, 03, 05, 06, 01, 00};

enum entry_state {
    ENTRY_OPEN,
    ENTRY_USED,
    ENTRY_STALE,
};

struct equal_entries {
    VECTOR(uint32_t) entries;
    size_t number;
};

/* What has been used up, by the run or by a trial. */
struct usage {
    struct arena *arena;
    struct name_table cursors; /* By a queue's number. */
    struct name_table used;    /* By an entry's index. */
};

struct coverage {
    bool partial, is_binary;
};

struct baseline {
    struct arena *arena;
    struct baseline_use use;
    const char *folder;
    struct span bytes;
    baseline_entries entries, found;
    enum entry_state *states;
    struct usage usage;
    struct name_table queues, listings, coverage;
};

/* One diagnostic on one target. */
struct claim {
    size_t diagnostic;
    const char *target, *fingerprint;
    const struct baseline_entry *entry; /* That meets it, or NULL. */
};

typedef VECTOR(struct claim) claim_list;

static struct span key_of(struct arena *arena, const char *file, const char *print,
                          const char *context, unsigned parts)
{
    char *key = arena_printf(arena, "%*s%s%s", CONTEXT_LENGTH, context, print, file);
    for (size_t i = 0; i < CONTEXT_PARTS; i++)
        if (!(parts >> i & 1))
            memset(key + i * CONTEXT_PART_LENGTH, '*', CONTEXT_PART_LENGTH);
    return span_of(key);
}

static void fill_queues(struct baseline *baseline)
{
    struct arena *arena = baseline->arena;
    baseline->states = ARENA_NEW(arena, enum entry_state, baseline->entries.count + 1);
    for (uint32_t i = 0; i < baseline->entries.count; i++) {
        const struct baseline_entry *entry = &baseline->entries.items[i];
        const char *print = fingerprint(arena, &entry->identity, entry->target);
        for (size_t pass = 0; pass < COUNT_OF(passes); pass++) {
            struct span key =
                key_of(arena, entry->file, print, entry->identity.context, passes[pass]);
            struct equal_entries *queue =
                name_table_get(arena, &baseline->queues, key, sizeof *queue);
            if (!queue->entries.count)
                queue->number = baseline->queues.count;
            *VECTOR_PUSH(arena, &queue->entries) = i;
        }
        enum listing *listing =
            name_table_get(arena, &baseline->listings, span_of(entry->file), sizeof *listing);
        if (*listing != LISTS_VERSION_1)
            *listing = entry->is_version_1 ? LISTS_VERSION_1 : LISTS_FINDINGS;
    }
}

static const char *load(struct baseline *baseline)
{
    const struct baseline_use *use = &baseline->use;
    struct stat status;
    if (use->writes && lstat(use->path, &status))
        return access(*baseline->folder ? baseline->folder : "/", W_OK) ? strerror(errno) : NULL;
    if (!stat(use->path, &status) && !S_ISREG(status.st_mode))
        return "it is not a regular file";
    struct input input = {.name = use->path, .path = use->path, .staged = use->staged};
    const char *failure = input_copy(baseline->arena, &input, &baseline->bytes);
    if (failure || (use->writes && !baseline->bytes.length))
        return failure;
    return baseline_parse(baseline->arena, baseline->bytes, &baseline->entries);
}

struct baseline *baseline_open(struct arena *arena, struct baseline_use use)
{
    struct baseline *baseline = ARENA_NEW(arena, struct baseline, 1);
    *baseline = (struct baseline){
        .arena = arena,
        .use = use,
        .usage = {.arena = arena},
        .folder = arena_string(arena, path_parent(span_of(absolute_name(arena, use.path)))),
    };
    const char *failure = load(baseline);
    if (failure) {
        complain("cannot %s the baseline `%s`: %s", use.writes ? "write" : "use", use.path,
                 failure);
        return NULL;
    }
    fill_queues(baseline);
    return baseline;
}

static const char *file_of(struct arena *arena, const struct baseline *baseline,
                           const struct input *input)
{
    const char *name = input->path ? name_from(arena, baseline->folder, input->path) : "-";
    json_t *text = json_text_of(name); /* As it will be read back, if it is not UTF-8. */
    if (text)
        name = arena_string(arena, json_span(text));
    json_decref(text);
    return name;
}

enum listing baseline_listing(const struct baseline *baseline, const struct input *input)
{
    if (baseline->use.writes)
        return LISTS_ANEW;
    struct arena scratch = {0};
    const enum listing *listing =
        name_table_find(&scratch, &baseline->listings, span_of(file_of(&scratch, baseline, input)));
    arena_free(&scratch);
    return listing ? *listing : LISTS_NOTHING;
}

static const struct baseline_entry *use_entry(const struct baseline *baseline, struct usage *usage,
                                              struct span key)
{
    const struct equal_entries *queue = name_table_find(usage->arena, &baseline->queues, key);
    if (!queue)
        return NULL;
    uint32_t *next =
        name_table_get(usage->arena, &usage->cursors, BYTES_OF(queue->number), sizeof *next);
    while (*next < queue->entries.count) {
        const uint32_t *index = &queue->entries.items[(*next)++];
        bool *used = name_table_get(usage->arena, &usage->used, BYTES_OF(*index), sizeof *used);
        if (!*used) {
            *used = true;
            return &baseline->entries.items[*index];
        }
    }
    return NULL;
}

/* The claims of all that a baseline can accept, each with the entry that it has used up. */
static claim_list meet_claims(struct arena *arena, const struct baseline *baseline,
                              struct usage *usage, const char *file, const struct checked *checked)
{
    const json_t *diagnostics = checked_diagnostics(checked);
    const struct identity *identities = checked->identities;
    claim_list claims = {0};
    for (size_t i = 0; i < json_array_size(diagnostics); i++) {
        if (means_unchecked(identities[i].rule) || is_coverage_note(json_array_get(diagnostics, i)))
            continue;
        const char *target;
        for (size_t at = 0;
             (target = finding_target(checked->report, json_array_get(diagnostics, i), at)); at++)
            *VECTOR_PUSH(arena, &claims) =
                (struct claim){i, target, fingerprint(arena, &identities[i], target), NULL};
    }
    for (size_t pass = 0; pass < COUNT_OF(passes); pass++)
        FOR_EACH(struct claim, claim, &claims)
            if (!claim->entry)
                claim->entry =
                    use_entry(baseline, usage,
                              key_of(arena, file, claim->fingerprint,
                                     identities[claim->diagnostic].context, passes[pass]));
    return claims;
}

static bool covers(const struct baseline_entry *entry, const struct identity *identity)
{
    size_t after = CONTEXT_LENGTH - CONTEXT_PART_LENGTH;
    return entry->is_version_1 &&
           (!*entry->identity.context ||
            !strcmp(entry->identity.context + after, identity->context + after));
}

enum standing *baseline_try(const struct baseline *baseline, struct checked *checked)
{
    struct arena scratch = {0};
    enum standing *standings = ARENA_NEW(&checked->arena, enum standing,
                                         json_array_size(checked_diagnostics(checked)) + 1);
    claim_list claims = meet_claims(&scratch, baseline, &(struct usage){.arena = &scratch},
                                    file_of(&scratch, baseline, checked->input), checked);
    FOR_EACH(const struct claim, claim, &claims)
        standings[claim->diagnostic] = STANDING_KNOWN;
    FOR_EACH(const struct claim, claim, &claims) {
        enum standing *standing = &standings[claim->diagnostic];
        if (!claim->entry)
            *standing = STANDING_NEW;
        else if (*standing != STANDING_NEW &&
                 covers(claim->entry, &checked->identities[claim->diagnostic]))
            *standing = STANDING_COVERS;
    }
    arena_free(&scratch);
    return standings;
}

static void add_note(json_t *diagnostic, const char *note)
{
    if (!json_object_get(diagnostic, "notes"))
        json_object_set_new(diagnostic, "notes", json_array());
    json_array_append_new(json_object_get(diagnostic, "notes"), json_text_of(note));
}

static void explain_novelty(struct baseline *baseline, struct arena *arena, const char *file,
                            const struct claim *claim, json_t *diagnostic)
{
    const struct equal_entries *equal =
        name_table_find(arena, &baseline->queues, key_of(arena, file, claim->fingerprint, "", 0));
    if (equal)
        add_note(diagnostic, arena_printf(arena,
                                          "the baseline accepts %u like this on %s, and there are "
                                          "more; this is the likeliest to be new",
                                          equal->entries.count, claim->target));
    else if (json_array_size(json_object_get(diagnostic, "targets")) > 1)
        add_note(diagnostic, arena_printf(arena, "not in the baseline for %s", claim->target));
}

static void record(struct baseline *baseline, const char *file, const char *target,
                   const struct identity *identity)
{
    struct arena *arena = baseline->arena;
    *VECTOR_PUSH(arena, &baseline->found) = (struct baseline_entry){
        file,
        arena_string(arena, span_of(target)),
        {arena_string(arena, span_of(identity->rule)),
         arena_string(arena, span_of(identity->function)),
         arena_string(arena, span_of(identity->code)),
         arena_string(arena, span_of(identity->context))},
        false,
    };
}

void baseline_match(struct baseline *baseline, const struct checked *checked, bool *known)
{
    const json_t *report = checked->report;
    const char *file = file_of(baseline->arena, baseline, checked->input);
    struct coverage *coverage =
        name_table_get(baseline->arena, &baseline->coverage, span_of(file), sizeof *coverage);
    coverage->is_binary |= checked->is_code_object;
    coverage->partial |= !json_is_true(json_object_get(report, "complete")) ||
                         json_object_get(report, "dropped_warnings");

    struct arena scratch = {0};
    claim_list claims = meet_claims(&scratch, baseline, &baseline->usage, file, checked);
    const json_t *diagnostics = checked_diagnostics(checked);
    FOR_EACH(const struct claim, claim, &claims)
        known[claim->diagnostic] = true;
    FOR_EACH(const struct claim, claim, &claims) {
        if (claim->entry)
            baseline->states[claim->entry - baseline->entries.items] = ENTRY_USED;
        if (baseline->use.writes) {
            record(baseline, file, claim->target, &checked->identities[claim->diagnostic]);
        } else if (!claim->entry) {
            known[claim->diagnostic] = false;
            explain_novelty(baseline, &scratch, file, claim,
                            json_array_get(diagnostics, claim->diagnostic));
        }
    }
    arena_free(&scratch);
}

/* A run for one target says nothing of the others. In a binary, a bare processor selects its code
 * objects whatever their features. */
static bool was_checked_for(const struct coverage *coverage, const char *only, const char *target)
{
    return !only || !strcmp(target, only) ||
           (coverage->is_binary && span_is((struct span){target, strcspn(target, ":")}, only));
}

static bool is_fixed(struct baseline *baseline, const struct baseline_entry *entry)
{
    struct arena *arena = baseline->arena;
    const struct coverage *coverage =
        name_table_find(arena, &baseline->coverage, span_of(entry->file));
    if (coverage)
        return !coverage->partial &&
               was_checked_for(coverage, baseline->use.only_target, entry->target);
    return strcmp(entry->file, "-") != 0 && !strstr(entry->file, "\uFFFD") &&
           access(path_resolve(arena, baseline->folder, entry->file), F_OK) && errno == ENOENT;
}

uint64_t baseline_settle(struct baseline *baseline)
{
    uint64_t stale = 0;
    for (uint32_t i = 0; i < baseline->entries.count; i++) {
        if (baseline->states[i] == ENTRY_OPEN && is_fixed(baseline, &baseline->entries.items[i])) {
            baseline->states[i] = ENTRY_STALE;
            stale++;
        }
    }
    return stale;
}

const char *baseline_write(struct baseline *baseline)
{
    struct arena *arena = baseline->arena;
    for (uint32_t i = 0; i < baseline->entries.count; i++)
        if (baseline->states[i] == ENTRY_OPEN)
            *VECTOR_PUSH(arena, &baseline->found) = baseline->entries.items[i];
    struct source_file file = {
        .path = baseline->use.path,
        .original = baseline->bytes,
        .may_be_new = true,
        .text = baseline_format(arena, &baseline->found, baseline->bytes),
    };
    if (!file.text.length)
        return "there is not enough memory";
    return source_replace(arena, &file);
}
