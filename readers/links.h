/* Branch targets and operands that can be settled only when all labels are known. */
#ifndef WAVELINT_READERS_LINKS_H
#define WAVELINT_READERS_LINKS_H

#include "readers/reading.h"
#include "readers/syntax/syntax.h"
#include "readers/text/symbols.h"

struct link {
    struct formula formula;
    struct definition *label; /* A branch's, when it names just that; otherwise NULL. */
    uint32_t section, insn;
    bool is_branch, may_mean_register;
    bool is_data;  /* A value in data, which has no instruction; its section is NO_SECTION. */
    uint8_t width; /* Of such a value. 0 stands for a global symbol, which the object holds. */
    int16_t words; /* The offset of a decoded branch, which has no formula. */
};

typedef VECTOR(struct link) link_list;

static inline bool link_names_label(const struct link *link)
{
    return link->label && link->label->state == DEFINITION_LABEL;
}

/* Where a section lies in the finished program. */
struct placement {
    uint32_t first, end; /* Instructions. */
    uint32_t address;
    padding_list paddings; /* Their instructions count from `first`. */
};

/* Notes what the instruction at symbols->here leaves open; a branch gets NO_INSN for now. */
void links_add(link_list *links, struct symbols *symbols, struct parsed_insn *parsed);

void links_add_data(link_list *links, struct symbols *symbols, struct formula formula,
                    unsigned width);

void links_add_global(link_list *links, struct symbols *symbols, struct definition *symbol);

/* Where in its section a branch at `from` there leads, if that is known. */
bool link_address(const struct link *link, struct symbols *symbols, uint32_t from,
                  int64_t *address);

/* What cannot be settled stays NO_INSN or REG_RELOCATED. `placements` go by section. */
void links_resolve(const link_list *links, struct symbols *symbols,
                   const struct placement *placements, uint32_t placement_count,
                   struct program *program);

/* Whether the value is an address in code, and which in the program. */
bool address_of_value(struct value value, const struct placement *placements,
                      uint32_t placement_count, uint32_t *address);

/* The instruction that a label stands on, or NO_INSN. */
uint32_t label_insn(const struct definition *label, const struct placement *placements);

#endif
