/* One walk over the units collects the address ranges of functions and inlined calls. Ranges nest,
 * so the innermost at an address is the last that starts by then, or one that encloses that. Names
 * and paths are worked out only for the calls that are asked about. */
#include "readers/source/inlining.h"

#include <dwarf.h>
#include <stdlib.h>

#include "base/search.h"

enum {
    MAX_NESTING = 1024
};

/* A function, or a call that was inlined. */
struct code_scope {
    Dwarf_Die entry;
    struct code_scope *outer; /* NULL for a function. */
    bool resolved;
    const char *function;
    const struct source_frame *call;
};

struct inlined_range {
    uint32_t start, end, order;
    uint32_t enclosing; /* Its index plus 1, or 0. */
    struct code_scope *scope;
};

/* NULL if the entry has no code. */
static struct code_scope *add_scope(struct inlining *inlining, Dwarf_Die *entry,
                                    struct code_scope *outer)
{
    struct code_scope *scope = NULL;
    Dwarf_Addr base, start, end;
    arena_spend(inlining->arena, 100);
    for (ptrdiff_t at = 0;
         inlining->ranges_left && (at = dwarf_ranges(entry, at, &base, &start, &end)) > 0;) {
        arena_spend(inlining->arena, 1);
        inlining->ranges_left--;
        if (start < inlining->lowest || start >= end || end - inlining->lowest > UINT32_MAX)
            continue;
        if (!scope) {
            scope = ARENA_NEW(inlining->arena, struct code_scope, 1);
            *scope = (struct code_scope){.entry = *entry, .outer = outer};
        }
        struct inlined_range range = {.start = (uint32_t)(start - inlining->lowest),
                                      .end = (uint32_t)(end - inlining->lowest),
                                      .order = inlining->ranges.count,
                                      .scope = scope};
        *VECTOR_PUSH(inlining->arena, &inlining->ranges) = range;
    }
    return scope;
}

static void read_children(struct inlining *inlining, Dwarf_Die *parent, struct code_scope *outer,
                          unsigned depth)
{
    Dwarf_Die entry;
    if (depth == MAX_NESTING || dwarf_child(parent, &entry))
        return;
    do {
        arena_spend(inlining->arena, depth + 1); /* Each level above passes over it again. */
        int tag = dwarf_tag(&entry);
        if (tag == DW_TAG_subprogram || (tag == DW_TAG_inlined_subroutine && outer)) {
            struct code_scope *scope =
                add_scope(inlining, &entry, tag == DW_TAG_subprogram ? NULL : outer);
            if (scope)
                read_children(inlining, &entry, scope, depth + 1);
        } else if (tag == DW_TAG_lexical_block || tag == DW_TAG_namespace || tag == DW_TAG_module) {
            read_children(inlining, &entry, outer, depth + 1);
        }
    } while (!dwarf_siblingof(&entry, &entry));
}

static int compare_ranges(const void *left, const void *right)
{
    const struct inlined_range *a = left, *b = right;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

/* The innermost that holds the address, among the first `count`: its index plus 1, or 0. */
static uint32_t range_at(const struct inlining *inlining, uint32_t count, uint32_t address)
{
    while (count && inlining->ranges.items[count - 1].end <= address) {
        arena_spend(inlining->arena, 1);
        count = inlining->ranges.items[count - 1].enclosing;
    }
    return count;
}

/* Asking for a skeleton's split unit would make libdw open a file. */
static bool next_unit(const struct inlining *inlining, Dwarf_CU **unit, Dwarf_Die *top)
{
    dwarf_use_begin(inlining->arena);
    bool found = !dwarf_get_units(inlining->dwarf, *unit, unit, NULL, NULL, top, NULL);
    dwarf_use_end(inlining->arena);
    return found;
}

void inlining_read(struct inlining *inlining)
{
    /* Entries may share a list of ranges, but a compiler's have fewer ranges than bytes. */
    if (inlining->dwarf)
        elf_rawfile(dwarf_getelf(inlining->dwarf), &inlining->ranges_left);
    Dwarf_Die top;
    for (Dwarf_CU *unit = NULL; next_unit(inlining, &unit, &top);) {
        arena_spend(inlining->arena, 100);
        Dwarf_Attribute folder;
        if (!inlining->folder)
            inlining->folder = dwarf_formstring(dwarf_attr(&top, DW_AT_comp_dir, &folder));
        read_children(inlining, &top, NULL, 0);
    }
    if (!inlining->ranges_left) /* A part of them would give wrong chains. */
        inlining->ranges.count = 0;
    struct inlined_range *ranges = inlining->ranges.items;
    if (ranges)
        qsort(ranges, inlining->ranges.count, sizeof *ranges, compare_ranges);
    for (uint32_t i = 0; ranges && i < inlining->ranges.count; i++)
        ranges[i].enclosing = range_at(inlining, i, ranges[i].start);
}

static Dwarf_Word number_of(Dwarf_Die *entry, unsigned name, Dwarf_Word otherwise)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    return dwarf_formudata(dwarf_attr(entry, name, &attribute), &number) ? otherwise : number;
}

static void resolve(const struct inlining *inlining, struct code_scope *scope)
{
    if (scope->resolved)
        return;
    scope->resolved = true;
    scope->function = source_function(inlining->arena, dwarf_diename(&scope->entry));
    if (!scope->outer)
        return;
    resolve(inlining, scope->outer);
    Dwarf_Word file = number_of(&scope->entry, DW_AT_call_file, UINT64_MAX);
    struct source_frame call = {
        .file = inlining->file_of(inlining->self, &scope->entry, file),
        .function = scope->outer->function,
        .line = (uint32_t)number_of(&scope->entry, DW_AT_call_line, 0),
        .column = (uint32_t)number_of(&scope->entry, DW_AT_call_column, 0),
        .caller = scope->outer->call,
    };
    scope->call = source_frame_add(inlining->arena, call);
}

bool inlining_complete(const struct inlining *inlining, uint32_t address,
                       struct source_frame *innermost)
{
    uint32_t begun;
    BISECT(begun, inlining->ranges.count, inlining->ranges.items[begun].start <= address);
    uint32_t found = range_at(inlining, begun, address);
    if (!found)
        return false;
    struct code_scope *scope = inlining->ranges.items[found - 1].scope;
    dwarf_use_begin(inlining->arena);
    resolve(inlining, scope);
    dwarf_use_end(inlining->arena);
    innermost->function = scope->function;
    innermost->caller = scope->call;
    return true;
}
