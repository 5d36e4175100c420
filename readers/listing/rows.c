#include "readers/listing/rows.h"

#include <ctype.h>

#include "readers/comments/remarks.h"

enum {
    WORD_DIGITS = 8,
    KERNEL_ALIGNMENT = 256, /* AMDGPUUsage, "Kernel Descriptor". */
};

static const char *const branches[] = {"s_branch",         "s_cbranch_scc",  "s_cbranch_vcc",
                                       "s_cbranch_exec",   "s_cbranch_cdbg", "s_call_",
                                       "s_subvector_loop_"};
static const char *const never_runs_on[] = {"s_endpgm",  "s_branch",  "s_setpc_",
                                            "s_set_pc_", "s_add_pc_", "s_rfe_"};
/* After one that does not return, compilers emit nothing more. */
static const char *const may_not_return[] = {"s_swappc_", "s_swap_pc_", "s_trap"};
static const char *const paddings[] = {"s_nop", "s_code_end", ".long"};
static const char *const takes_pc[] = {"s_getpc_", "s_get_pc_"};

static bool starts_with_any(struct span text, const char *const *prefixes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (span_starts_with_word(text, prefixes[i]))
            return true;
    return false;
}

#define IS_ONE_OF(row, prefixes) starts_with_any((row)->text, prefixes, COUNT_OF(prefixes))

/* Returns the number of digits. */
static size_t cut_hex(struct span *text, uint64_t *value)
{
    size_t count = 0;
    for (*value = 0; count < text->length && isxdigit((unsigned char)text->data[count]); count++) {
        int digit = tolower((unsigned char)text->data[count]);
        *value = *value << 4 | (uint64_t)(isdigit(digit) ? digit - '0' : digit - 'a' + 10);
    }
    *text = span_between(text->data + count, span_end(*text));
    return count;
}

void row_cut_words(struct span *text, struct row *row)
{
    struct span next = span_trimmed(*text);
    const char *first = next.data;
    for (uint64_t word; cut_hex(&next, &word) == WORD_DIGITS;) {
        row->size += 4;
        row->words = span_between(first, next.data);
        *text = span_between(next.data, span_end(*text));
        if (!cut_prefix(&next, " ") && !cut_prefix(&next, "\t"))
            break;
    }
}

static bool parse_code(struct span line, struct row *row)
{
    struct span rest = line;
    if (!cut_through(&rest, "//"))
        return false;
    struct span text = span_trimmed(span_between(line.data, rest.data - 2));
    rest = span_trimmed(rest);
    if (!text.length || !cut_hex(&rest, &row->address) || !cut_prefix(&rest, ":"))
        return false;
    row_cut_words(&rest, row);
    /* Stray bytes at the end of a section come as `.byte`, in pairs of digits. */
    row->kind = row->size ? ROW_CODE : text.data[0] == '.' ? ROW_DATA : ROW_UNKNOWN;
    row->text = text;
    return true;
}

/* LLVM 10 and older print no angle brackets, and `--no-leading-addr` no address. */
static bool parse_symbol(struct span line, struct row *row)
{
    uint64_t address;
    bool has_address = cut_hex(&line, &address) >= WORD_DIGITS && cut_prefix(&line, " ");
    if (!line.length || span_end(line)[-1] != ':')
        return false;
    line.length--;
    bool has_brackets = line.length > 2 && span_end(line)[-1] == '>' && cut_prefix(&line, "<");
    line.length -= has_brackets;
    if (!line.length || !(has_address || has_brackets))
        return false;
    *row = (struct row){.kind = ROW_SYMBOL, .text = line};
    return true;
}

static bool is_data(struct span line)
{
    uint64_t address;
    return span_is(line, "...") || (cut_hex(&line, &address) && cut_prefix(&line, ": "));
}

static struct row parse_shape(struct span line)
{
    struct row row = {.text = line};
    struct span rest = line;
    if (!line.length)
        row.kind = ROW_BLANK;
    else if (span_has_prefix(line, ";") || span_has_prefix(line, "//"))
        row.kind = ROW_COMMENT;
    else if (parse_code(line, &row) || parse_symbol(line, &row))
        return row;
    else if (span_starts_with_word(line, "disassembly of section "))
        row = (struct row){.kind = ROW_SECTION,
                           .text = span_between(line.data + strlen("disassembly of section "),
                                                span_end(line) - (span_end(line)[-1] == ':'))};
    else if (cut_through(&rest, "file format ") && span_is_word(rest, "elf64-amdgpu"))
        row.kind = ROW_FILE;
    else if (span_holds(line, "R_AMDGPU_"))
        row.kind = ROW_RELOCATION;
    else if (is_data(line))
        row.kind = ROW_DATA;
    return row;
}

/* All that follows an instruction is a comment. Other rows need a marker. */
struct row row_parse(struct span line)
{
    line = span_trimmed(line);
    struct row row = parse_shape(line);
    const char *start = remarks_next_name(line).data;
    if (start && row.kind == ROW_CODE) {
        struct span text = row.text;
        row.text = cut_item(&text, ";");
        row.remark = span_between(start, span_end(line));
    } else if (start) {
        const char *marker = line.data;
        while (marker < start && !strchr(";/#", *marker))
            marker++;
        row.remark = span_between(marker, marker < start ? span_end(line) : marker);
    }
    return row;
}

uint32_t row_word(const struct row *row, uint32_t index)
{
    struct span digits = {row->words.data + (size_t)index * (WORD_DIGITS + 1), WORD_DIGITS};
    uint64_t word;
    cut_hex(&digits, &word);
    return (uint32_t)word;
}

bool row_branches(const struct row *row)
{
    return row->kind == ROW_CODE && IS_ONE_OF(row, branches);
}

bool row_is_padding(const struct row *row)
{
    return IS_ONE_OF(row, paddings);
}

bool row_ends_path(const struct row *row)
{
    return IS_ONE_OF(row, never_runs_on);
}

/* A call leads to a function, and any other branch stays within its own. */
static uint64_t reach_of(const struct row *row)
{
    if (!row_branches(row) || span_starts_with_word(row->text, "s_call_"))
        return row->address;
    return row->address + 4 + (uint64_t)(4 * (int64_t)(int16_t)row_word(row, 0));
}

/* Describes each symbol by the code after it; `starts_function` holds if no branch comes back over
 * it. */
static void look_from_below(row_list *rows)
{
    const struct row *next = NULL;
    uint64_t lowest_reached = UINT64_MAX;
    for (uint32_t i = rows->count; i-- > 0;) {
        struct row *row = &rows->items[i];
        if (row->kind == ROW_SECTION)
            lowest_reached = UINT64_MAX;
        if (row->kind == ROW_SECTION || row->kind == ROW_DATA)
            next = NULL;
        if (row->kind == ROW_CODE) {
            next = row;
            lowest_reached = reach_of(row) < lowest_reached ? reach_of(row) : lowest_reached;
        } else if (row->kind == ROW_SYMBOL && next) {
            row->address = next->address;
            row->starts_function = lowest_reached >= next->address;
            row->opens_as_function = next->address % KERNEL_ALIGNMENT == 0 ||
                                     span_starts_with_word(next->text, "s_wait");
        }
    }
}

struct open_function {
    bool named, has_code, runs_on, may_run_on, computes_jumps;
    uint64_t highest_reached;
};

void rows_mark_functions(row_list *rows)
{
    look_from_below(rows);
    struct open_function open = {0};
    FOR_EACH(struct row, row, rows) {
        if (row->kind == ROW_SYMBOL && open.has_code)
            row->starts_function &=
                !open.runs_on && open.highest_reached < row->address &&
                (row->opens_as_function || !(open.computes_jumps || open.may_run_on));
        else if (row->kind == ROW_SYMBOL)
            row->starts_function &= !open.named;
        if (row->kind == ROW_SECTION || row->starts_function)
            open = (struct open_function){.named = row->starts_function, .runs_on = true};
        if (row->kind != ROW_CODE)
            continue;
        open.has_code = true;
        open.computes_jumps |= IS_ONE_OF(row, takes_pc);
        if (!row_is_padding(row)) {
            open.may_run_on = IS_ONE_OF(row, may_not_return);
            open.runs_on = !open.may_run_on && !row_ends_path(row);
        }
        if (reach_of(row) > open.highest_reached)
            open.highest_reached = reach_of(row);
    }
}
