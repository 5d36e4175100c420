#include "readers/listing/radv/lines.h"

#include "readers/comments/remarks.h"

static bool starts_comment(struct span text)
{
    return span_has_prefix(text, ";") || span_has_prefix(text, "//") || span_has_prefix(text, "#");
}

static bool cut_digits(struct span *text)
{
    size_t count = 0;
    while (count < text->length && char_is_digit(text->data[count]))
        count++;
    *text = span_between(text->data + count, span_end(*text));
    return count;
}

static bool cut_label(struct span *text)
{
    return cut_prefix(text, "BB") && cut_digits(text);
}

static bool cut_repetition(struct span *text)
{
    return cut_prefix(text, "(then repeated ") && cut_digits(text) && cut_prefix(text, " times)");
}

/* Mesa describes some words that LLVM refuses, as in `integer addition + clamp`. */
static bool parse_code(struct span line, struct row *row, struct span *rest)
{
    *rest = line;
    if (!cut_through(rest, ";"))
        return false;
    row->text = span_trimmed(span_between(line.data, rest->data - 1));
    row_cut_words(rest, row);
    row->kind =
        span_has_prefix(row->text, "(") || span_holds(row->text, " + ") ? ROW_WORDS : ROW_CODE;
    return row->size;
}

/* Sets `rest` to what follows the shape. */
static struct row parse_shape(struct span line, struct span *rest)
{
    *rest = line;
    if (!line.length || starts_comment(line))
        return (struct row){.kind = line.length ? ROW_COMMENT : ROW_BLANK, .text = line};
    if (cut_prefix(rest, "disasm:") || cut_prefix(rest, "DISASM:"))
        return (struct row){.kind = ROW_SECTION, .text = span_between(line.data, rest->data)};
    if (cut_label(rest) && cut_prefix(rest, ":"))
        return (struct row){.kind = ROW_SYMBOL, .text = span_between(line.data, rest->data - 1)};
    *rest = line;
    if (cut_repetition(rest))
        return (struct row){.kind = ROW_WORDS, .text = span_between(line.data, rest->data)};
    struct row row = {0};
    return parse_code(line, &row, rest) ? row : (struct row){.text = line};
}

struct row radv_row_parse(struct span line)
{
    line = span_trimmed(line);
    struct span rest;
    struct row row = parse_shape(line, &rest);
    rest = span_trimmed(rest);
    if (row.kind == ROW_UNKNOWN || (rest.length && !starts_comment(rest)))
        return (struct row){.text = line};
    if (rest.length && remarks_next_name(rest).length)
        row.remark = rest;
    return row;
}

bool radv_is_repetition(const struct row *row)
{
    struct span text = row->text;
    return row->kind == ROW_WORDS && cut_repetition(&text);
}

uint32_t radv_repetitions(const struct row *row)
{
    struct span text = row->text;
    uint32_t count;
    return cut_prefix(&text, "(then repeated ") && cut_number(&text, &count) ? count : UINT32_MAX;
}

struct span radv_branch_label(const struct row *row)
{
    struct span rest = row->text;
    if (!row_branches(row) || !cut_through(&rest, "BB"))
        return (struct span){0};
    return span_between(rest.data - strlen("BB"), span_end(rest));
}

bool radv_lacks_disassembler(struct span text)
{
    return span_has_prefix(text, "Shader disassembly is not supported") ||
           span_has_prefix(text, "clrxdisasm not found");
}
