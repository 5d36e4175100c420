/* The lines of a listing, each told by its shape. */
#ifndef WAVELINT_READERS_LISTING_ROWS_H
#define WAVELINT_READERS_LISTING_ROWS_H

#include "readers/text/spans.h"

enum row_kind {
    ROW_UNKNOWN,
    ROW_BLANK,
    ROW_COMMENT,
    ROW_FILE,       /* `a.o: file format elf64-amdgpu` */
    ROW_SECTION,    /* `Disassembly of section .text:` */
    ROW_SYMBOL,     /* `0000000000000100 <k>:` */
    ROW_CODE,       /* `s_endpgm // 000000000100: BF810000` */
    ROW_WORDS,      /* Code whose text is no instruction. */
    ROW_DATA,       /* A dump of bytes, or `...` for zeros. */
    ROW_RELOCATION, /* `0000000000000140: R_AMDGPU_REL16 far` */
};

struct row {
    enum row_kind kind;
    struct span text;   /* The instruction, the name, or else the whole line, trimmed. */
    struct span remark; /* A comment that names wavelint; may be empty. */
    /* For ROW_CODE and ROW_WORDS. */
    uint64_t address;
    struct span words; /* Eight digits each, and one blank between. */
    uint32_t size;
    /* For ROW_SYMBOL, after rows_mark_functions. */
    bool starts_function;
    bool opens_as_function; /* It is aligned as a kernel is, or waits first as a callee does. */
};

typedef VECTOR(struct row) row_list;

struct row row_parse(struct span line);

/* Takes the words that the text starts with, each after a blank. */
void row_cut_words(struct span *text, struct row *row);

bool row_is_padding(const struct row *row);
bool row_ends_path(const struct row *row);

uint32_t row_word(const struct row *row, uint32_t index);

/* Whether its last operand is an offset in words, which is then the low half of its first word. */
bool row_branches(const struct row *row);

/* A listing prints functions and labels alike, so the code around a symbol must tell. */
void rows_mark_functions(row_list *rows);

#endif
