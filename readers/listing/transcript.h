/* Rewrites the rows of a disassembly as `.long` words for the assembly reader, and maps its places
 * back. */
#ifndef WAVELINT_READERS_LISTING_TRANSCRIPT_H
#define WAVELINT_READERS_LISTING_TRANSCRIPT_H

#include "readers/assembly/places/source.h"
#include "readers/listing/rows.h"

struct transcript {
    struct arena *arena;
    struct context context;
    row_list rows; /* It must be whole before any is written. */
    text_buffer assembly;
    VECTOR(uint32_t) row_of_line; /* Of `assembly`. */
    struct reading faults;        /* Only its problems. */
    struct reading written;       /* For the places in `assembly`. */
    bool counts_from_functions;   /* Each has address 0. */
};

/* NULL if the text is too long, as `reading` then says. */
struct transcript *transcript_new(struct arena *arena, const struct read_options *options,
                                  struct span text, struct reading *reading);

struct place transcript_place(const struct transcript *transcript, const struct row *row);

void transcript_report(struct transcript *transcript, enum problem kind, const struct row *row,
                       const char *message);

void transcript_put(struct transcript *transcript, struct span text);
void transcript_put_word(struct transcript *transcript, uint32_t word, bool starts_line);

/* These end a line of assembly, and note the row that it stands for. */
void transcript_end_line(struct transcript *transcript, const struct row *row, const char *last);
void transcript_end_with_remark(struct transcript *transcript, const struct row *row);

/* `if_empty` is the problem where there is neither code nor any other. */
void transcript_read(struct transcript *transcript, const struct read_options *options,
                     const char *if_empty, struct reading *reading);

/* After that: the number of the row that an instruction came from. */
uint32_t transcript_row_of(const struct transcript *transcript, const struct reading *reading,
                           uint32_t insn);

#endif
