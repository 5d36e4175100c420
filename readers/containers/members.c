/* Goes through a package one member at a time. A part stands for the rest of the package below the
 * parts of that member, so its memory is free again by the time that part comes up. */
#include <stdlib.h>
#include <strings.h>

#include "base/budget.h"
#include "readers/containers/package.h"
#include "readers/containers/parts.h"
#include "readers/foreign.h"
#include "readers/suffixes.h"

enum {
    MAX_NESTED_PACKAGES = 4,
    MAX_MEMBER_GIB = 4,
    HEAD_BYTES = 512, /* What tells a member's format, and what a header counts as. */
    STEP_BYTES = 64 << 10,
};

enum member_kind {
    MEMBER_OTHER, /* Its contents decide. */
    MEMBER_TEXT,
    MEMBER_CODE,
    MEMBER_BITCODE, /* A library for compilers, which a folder's search leaves out too. */
};

struct unpacker {
    struct package *package;
    char *data; /* Of the member in hand. */
    size_t length;
    bool has_ended;
};

static void release(void *resource)
{
    struct unpacker *unpacker = resource;
    if (unpacker->package)
        package_close(unpacker->package);
    budget_free(unpacker->data);
    *unpacker = (struct unpacker){0};
}

static enum member_kind kind_of(const char *name)
{
    const char *dot = strrchr(name, '.');
    /* macOS adds a file of attributes for each one, under its name with this before it. */
    if (!dot || !strncmp(basename(name), "._", 2))
        return MEMBER_OTHER;
    if (is_source_name(name))
        return MEMBER_TEXT;
    if (suffix_of(name).kind == INPUT_CODE_OBJECT)
        return MEMBER_CODE;
    return strcasecmp(dot, ".bc") ? MEMBER_OTHER : MEMBER_BITCODE;
}

static void report_damage(struct cutter *cutter, const struct part *part)
{
    const struct package *package = part->unpacker->package;
    if (package_lacks_memory(package) && cutter->arena.guard)
        arena_fail(&cutter->arena);
    part_fail(
        cutter, part, PROBLEM_UNREADABLE,
        arena_printf(&cutter->scratch,
                     "the archive is truncated, corrupt or of a kind that is not read (%.200s); "
                     "fetch it again, or unpack it and check the folder",
                     package_failure(package)));
}

void part_fail_unpacking(struct cutter *cutter, const struct part *member)
{
    part_fail(cutter, member, PROBLEM_LIMIT,
              "a member is larger than 4 GiB, or the archive unpacks to over 1,000 times its size; "
              "if you trust it, unpack it and check the folder");
}

/* Negative after a report. */
static ssize_t read_step(struct cutter *cutter, const struct part *member, char *buffer,
                         size_t room)
{
    ssize_t count = package_read(member->unpacker->package, buffer, room);
    if (count < 0)
        report_damage(cutter, member);
    else if (!cutter_may_unpack(cutter, (uint64_t)count))
        part_fail_unpacking(cutter, member);
    else
        return count;
    return -1;
}

static bool make_room(struct cutter *cutter, const struct part *member, size_t capacity)
{
    struct unpacker *unpacker = member->unpacker;
    char *larger = budget_malloc(capacity);
    if (!larger && cutter->arena.guard)
        arena_fail(&cutter->arena);
    if (!larger) {
        part_fail(cutter, member, PROBLEM_LIMIT, "there is not enough memory to unpack a member");
        return false;
    }
    if (unpacker->length)
        memcpy(larger, unpacker->data, unpacker->length);
    budget_free(unpacker->data);
    unpacker->data = larger;
    return true;
}

/* A byte more than the stated size shows the end, and has the checksum tested. */
static bool read_whole(struct cutter *cutter, const struct part *member, struct span head,
                       int64_t stated)
{
    const uint64_t most = (uint64_t)MAX_MEMBER_GIB << 30;
    struct unpacker *unpacker = member->unpacker;
    if (stated > 0 &&
        ((uint64_t)stated > most || (uint64_t)stated > cutter->allowance + head.length)) {
        part_fail_unpacking(cutter, member);
        return false;
    }
    size_t capacity = stated > (int64_t)head.length ? (size_t)stated + 1 : head.length + 1;
    if (!make_room(cutter, member, capacity))
        return false;
    memcpy(unpacker->data, head.data, unpacker->length = head.length);
    for (;;) {
        size_t room = capacity - unpacker->length;
        ssize_t count = read_step(cutter, member, unpacker->data + unpacker->length,
                                  room < STEP_BYTES ? room : STEP_BYTES);
        if (count <= 0)
            return !count;
        unpacker->length += (size_t)count;
        if (unpacker->length > most) {
            part_fail_unpacking(cutter, member);
            return false;
        }
        if (unpacker->length < capacity)
            continue;
        capacity = capacity > most / 2 ? most + 1 : 2 * capacity;
        if (!make_room(cutter, member, capacity))
            return false;
    }
}

/* libarchive would unpack it too, with no way to stop. */
static bool read_past(struct cutter *cutter, const struct part *member)
{
    char ignored[STEP_BYTES];
    ssize_t count = 1;
    while (count > 0)
        count = read_step(cutter, member, ignored, sizeof ignored);
    return !count;
}

static void add_member(struct cutter *cutter, const struct part *member, const char *name)
{
    struct span bytes = {member->unpacker->data, member->unpacker->length};
    struct part inner = *member;
    inner.unpacker = NULL;
    inner.piece.is_transient = true;
    inner.piece.is_text = !is_binary(bytes) && kind_of(name) == MEMBER_TEXT;
    cutter->bundles = 0;
    if (!inner.piece.is_text && !is_binary(bytes))
        part_fail(cutter, &inner, PROBLEM_UNREADABLE,
                  "the member is not a code object or an offload bundle, as its name says");
    else if (!inner.piece.is_text || !is_foreign_assembly(name, bytes))
        part_add_inner(cutter, &inner, bytes);
}

/* False if the member could not be read to its end. */
static bool take_member(struct cutter *cutter, const struct part *part,
                        const struct package_entry *entry)
{
    char start[HEAD_BYTES];
    struct part member = part_named(&cutter->scratch, part, span_of(entry->name));
    ssize_t count = entry->is_file ? read_step(cutter, &member, start, sizeof start) : 0;
    if (count < 0)
        return false;
    struct span head = {start, (size_t)count};
    enum member_kind kind = entry->is_file ? kind_of(entry->name) : MEMBER_BITCODE;
    if (kind == MEMBER_TEXT && cutter->skips_text)
        kind = MEMBER_OTHER;
    if (kind == MEMBER_BITCODE || (kind == MEMBER_OTHER && !is_binary(head)))
        return entry->is_free_to_skip || read_past(cutter, &member);
    if (!read_whole(cutter, &member, head, entry->size))
        return false;
    member = part_named(&cutter->arena, part, span_of(entry->name));
    add_member(cutter, &member, entry->name);
    return true;
}

void cut_next_member(struct cutter *cutter, const struct part *part)
{
    struct unpacker *unpacker = part->unpacker;
    budget_free(unpacker->data);
    unpacker->data = NULL;
    unpacker->length = 0;
    struct package_entry entry;
    bool is_spent = !cutter->allowance;
    if (is_spent || unpacker->has_ended) {
        release(unpacker);
    } else if (!cutter_may_unpack(cutter, HEAD_BYTES)) {
        part_fail_unpacking(cutter, part);
        release(unpacker);
    } else if (package_next(unpacker->package, &entry)) {
        unpacker->has_ended =
            (!take_member(cutter, part, &entry) && !entry.is_free_to_skip) || !*entry.name;
        *VECTOR_PUSH(&cutter->arena, &cutter->pending) = *part;
    } else {
        if (package_failure(unpacker->package))
            report_damage(cutter, part);
        release(unpacker);
    }
}

void cut_package(struct cutter *cutter, const struct part *part)
{
    if (part->packages == MAX_NESTED_PACKAGES || part->piece.bundle) {
        part_fail(cutter, part, part->piece.bundle ? PROBLEM_UNSUPPORTED : PROBLEM_LIMIT,
                  part->piece.bundle ? "an image for AMDGPU is an archive, and not in ELF"
                                     : "archives are nested more than 4 deep; unpack the outer "
                                       "ones and check the folder");
        return;
    }
    struct part rest = *part;
    rest.packages++;
    rest.unpacker = ARENA_NEW(&cutter->arena, struct unpacker, 1);
    *arena_defer(&cutter->arena, release) = rest.unpacker;
    rest.unpacker->package = package_open(part->piece.bytes);
    if (!rest.unpacker->package)
        arena_fail(&cutter->arena);
    *VECTOR_PUSH(&cutter->arena, &cutter->pending) = rest;
}
