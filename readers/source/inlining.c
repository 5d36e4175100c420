/* One walk over the units collects the address ranges of functions and inlined calls. Ranges nest,
 * so the innermost at an address is the last that starts by then, or one that encloses that. Names
 * and paths are worked out only for the calls that are asked about. */
#include "readers/source/inlining.h"

#include <dwarf.h>
#include <errno.h>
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

/* libdw's own handler would end the process. It takes no context. */
static _Thread_local struct arena *using_arena; /* NOLINT(*-non-const-global-variables) */

__attribute__((noreturn)) static void stop_using(void)
{
    arena_fail(using_arena);
}

/* Whether libdw or libelf has met an error since the last call. */
static bool take_library_error(void)
{
    int dwarf_error = dwarf_errno(), elf_error = elf_errno();
    return dwarf_error || elf_error;
}

void dwarf_use_begin(struct arena *arena)
{
    using_arena = arena;
    errno = 0;
    (void)take_library_error();
}

/* libdw passes over some of what it has no memory for. A malloc may set errno and succeed. */
void dwarf_use_end(struct arena *arena)
{
    if (take_library_error())
        arena_fail_on_enomem(arena);
}

static void end_dwarf(void *dwarf)
{
    dwarf_end(dwarf);
}

Dwarf *dwarf_open(struct arena *arena, Elf *elf)
{
    void **dwarf = arena_defer(arena, end_dwarf);
    dwarf_use_begin(arena);
    *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
    if (*dwarf)
        dwarf_new_oom_handler(*dwarf, stop_using);
    return *dwarf;
}

/* NULL if the entry has no code. */
static struct code_scope *add_scope(struct inlining *inlining, Dwarf_Die *entry,
                                    struct code_scope *outer)
{
    struct code_scope *scope = NULL;
    Dwarf_Addr base, start, end;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(entry, at, &base, &start, &end)) > 0;) {
        arena_spend(inlining->arena, 1);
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
    Dwarf_Die top;
    for (Dwarf_CU *unit = NULL; next_unit(inlining, &unit, &top);) {
        arena_spend(inlining->arena, 100);
        Dwarf_Attribute folder;
        if (!inlining->folder)
            inlining->folder = dwarf_formstring(dwarf_attr(&top, DW_AT_comp_dir, &folder));
        read_children(inlining, &top, NULL, 0);
    }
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
    const char *name = dwarf_diename(&scope->entry);
    scope->function = name && *name ? arena_string(inlining->arena, span_of(name)) : NULL;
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
