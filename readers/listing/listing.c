#include "readers/listing/listing.h"

#include <inttypes.h>

#include "base/name_table.h"
#include "readers/listing/transcript.h"

enum {
    UNLINKED_BRANCH = 0xffff, /* What the assembler leaves for a relocation: a branch to itself. */
    SOP2_SECOND_SOURCE_SHIFT = 8,
    FIRST_LITERAL_SOURCE = 254, /* That of 64 bits; 255 is that of 32. */
};

/* `llvm-objdump -D` prints these too. A name may go on after a dot. Any other section may hold
 * code, as `.gnu.linkonce.t.f` does. */
static const char *const data_sections[] = {
    ".rodata",
    ".data",
    ".bss",
    ".note",
    ".comment",
    ".dynsym",
    ".dynstr",
    ".dynamic",
    ".rel",
    ".rela",
    ".relr",
    ".relro_padding",
    ".symtab",
    ".strtab",
    ".shstrtab",
    ".hash",
    ".gnu.hash",
    ".gnu.version",
    ".gnu.version_d",
    ".gnu.version_r",
    ".got",
    ".eh_frame",
    ".eh_frame_hdr",
    ".group",
    ".init_array",
    ".fini_array",
    ".llvm_addrsig",
    ".llvmbc",
    ".llvmcmd",
    ".stack_sizes",
    ".AMDGPU.config",
    ".AMDGPU.csdata",
    ".AMDGPU.disasm",
    ".AMDGPU.gpr_maximums",
    ".AMDGPU.comment",
};

struct listing {
    struct arena *arena;
    struct transcript *transcript;
    struct name_table symbols;

    bool in_code, has_address, follows_code;
    uint64_t address;
    const struct row *unlabelled_section; /* Its label goes after that of its first function. */
};

static void report(struct listing *listing, const struct row *row, const char *message)
{
    transcript_report(listing->transcript, PROBLEM_UNREADABLE, row, message);
}

static void put(struct listing *listing, struct span text)
{
    transcript_put(listing->transcript, text);
}

static void put_name(struct listing *listing, struct span name)
{
    put(listing, span_of("\""));
    for (size_t i = 0; i < name.length; i++)
        put(listing,
            strchr("\"\\\r", name.data[i]) ? span_of("_") : (struct span){name.data + i, 1});
    put(listing, span_of("\""));
}

/* Local names can repeat. A section has a label too, for relocations to count from. */
static void write_label(struct listing *listing, const struct row *row)
{
    uint32_t *uses = name_table_get(listing->arena, &listing->symbols, row->text, sizeof *uses);
    struct span name = row->text;
    if ((*uses)++)
        name = span_of(
            arena_printf(listing->arena, "%s (%u)", arena_string(listing->arena, name), *uses));
    if (row->starts_function) {
        put(listing, span_of(".type "));
        put_name(listing, name);
        transcript_end_line(listing->transcript, row, ",@function");
    }
    put_name(listing, name);
    transcript_end_line(listing->transcript, row, ":");
}

static bool is_data_section(struct span name)
{
    for (size_t i = 0; i < COUNT_OF(data_sections); i++) {
        struct span rest = name;
        if (cut_prefix(&rest, data_sections[i]) && (!rest.length || rest.data[0] == '.'))
            return true;
    }
    return span_has_prefix(name, ".debug_");
}

static void write_section(struct listing *listing, const struct row *row)
{
    listing->in_code = !is_data_section(row->text);
    listing->has_address = false;
    transcript_end_line(listing->transcript, row,
                        arena_printf(listing->arena, ".section .text.%td,\"ax\"",
                                     row - listing->transcript->rows.items));
    listing->unlabelled_section = row;
}

/* Keeps the distances that branches count on. */
static void advance_to(struct listing *listing, const struct row *row)
{
    uint64_t gap = listing->has_address ? row->address - listing->address : 0;
    bool broken = gap && (listing->follows_code || gap % 4 || gap > INT32_MAX);
    if (broken)
        report(listing, row,
               arena_printf(listing->arena,
                            "the code before this ends at 0x%" PRIx64
                            ", so lines of the listing are missing or out of order",
                            listing->address));
    if (gap && gap % 4 == 0 && gap <= INT32_MAX)
        transcript_end_line(
            listing->transcript, row,
            arena_printf(listing->arena,
                         broken ? ".fill %" PRIu64 ", 4, 0xbf800000" : ".space 4 * %" PRIu64,
                         gap / 4));
    listing->address = row->address;
    listing->has_address = true;
}

static void write_symbol(struct listing *listing, const struct row *row)
{
    if (row->address)
        advance_to(listing, row);
    write_label(listing, row);
}

static void put_all_but_last_operand(struct listing *listing, struct span text)
{
    while (text.length && !char_is_blank(span_end(text)[-1]))
        text.length--;
    put(listing, text);
}

/* No assembler spends a literal on zero, unless a linker is to fill it. */
static bool adds_unlinked_offset(const struct row *row)
{
    if (!span_starts_with_word(row->text, "s_add") || row->size == 4)
        return false;
    uint8_t last_source = (uint8_t)(row_word(row, 0) >> SOP2_SECOND_SOURCE_SHIFT);
    bool is_literal =
        last_source >= FIRST_LITERAL_SOURCE || span_starts_with_word(row->text, "s_add_pc_");
    return is_literal && !row_word(row, 1) && (row->size == 8 || !row_word(row, 2));
}

static void write_code(struct listing *listing, const struct row *row)
{
    advance_to(listing, row);
    if (listing->unlabelled_section)
        write_label(listing, listing->unlabelled_section);
    listing->unlabelled_section = NULL;
    listing->address += row->size;
    bool is_last = row + 1 == listing->transcript->rows.items + listing->transcript->rows.count;
    struct span symbol = !is_last && row[1].kind == ROW_RELOCATION ? row[1].text : span_of("");
    if (row_branches(row) && cut_through(&symbol, "R_AMDGPU_REL16")) {
        put_all_but_last_operand(listing, row->text);
        put_name(listing, cut_item(&symbol, "+"));
        put(listing, span_of(symbol.length ? "+" : ""));
        put(listing, symbol);
    } else if (adds_unlinked_offset(row)) {
        put_all_but_last_operand(listing, row->text);
        put(listing, span_of(row->size == 8 ? "unlinked@rel32@lo" : "unlinked@rel64"));
    } else {
        if (row_branches(row) && (uint16_t)row_word(row, 0) == UNLINKED_BRANCH)
            report(listing, row, "this branch is not linked yet; list the object with `-dr`");
        for (uint32_t i = 0; i < row->size / 4; i++)
            transcript_put_word(listing->transcript, row_word(row, i), !i);
    }
    transcript_end_with_remark(listing->transcript, row);
}

static void write_row(struct listing *listing, const struct row *row)
{
    if (row->remark.length && row->kind != ROW_CODE)
        transcript_end_with_remark(listing->transcript, row);
    if (row->kind == ROW_FILE) {
        listing->in_code = false;
    } else if (row->kind == ROW_SECTION) {
        write_section(listing, row);
    } else if (listing->in_code && row->kind == ROW_SYMBOL) {
        write_symbol(listing, row);
    } else if (listing->in_code && row->kind == ROW_CODE) {
        write_code(listing, row);
    } else if (listing->in_code && row->kind == ROW_UNKNOWN) {
        report(listing, row,
               "a listing is checked by the encodings in its comments, and this line has none");
    }
    if (row->kind == ROW_CODE || row->kind == ROW_DATA || row->kind == ROW_BLANK)
        listing->follows_code = row->kind == ROW_CODE;
}

bool looks_like_listing(struct span text)
{
    text = span_without_byte_order_mark(text);
    while (text.length) {
        enum row_kind kind = row_parse(cut_line(&text)).kind;
        if (kind != ROW_BLANK && kind != ROW_COMMENT)
            return kind == ROW_FILE || kind == ROW_SECTION || kind == ROW_SYMBOL;
    }
    return false;
}

static void translate(struct listing *listing, struct span text)
{
    while (text.length) {
        arena_spend(listing->arena, 1);
        *VECTOR_PUSH(listing->arena, &listing->transcript->rows) = row_parse(cut_line(&text));
    }
    rows_mark_functions(&listing->transcript->rows);
    FOR_EACH(const struct row, row, &listing->transcript->rows) {
        arena_spend(listing->arena, 1);
        write_row(listing, row);
    }
}

void read_listing(struct arena *arena, const struct read_options *options, struct span text,
                  struct reading *reading)
{
    struct transcript *transcript = transcript_new(arena, options, text, reading);
    if (!transcript)
        return;
    translate(&(struct listing){.arena = arena, .transcript = transcript, .in_code = true},
              transcript->context.text);
    transcript_read(transcript, options,
                    "the listing holds no code; make it with `llvm-objdump -d`", reading);
}
