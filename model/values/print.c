/* Values for people to read. */
#include <inttypes.h>

#include "model/values/values.h"

static const char *slot_name(struct arena *arena, unsigned slot)
{
    if (slot == SLOT_BANKS || slot == SLOT_INDEX)
        return slot == SLOT_BANKS ? "banks" : "index";
    return reg_name(arena, slot, 1, HALF_BOTH);
}

static void print_part(struct arena *arena, text_buffer *text, struct reg_value value)
{
    bool related = value.base != NO_REG && !range_is_constant(value.range);
    if (related)
        text_printf(arena, text, "%s%s", value.marks & BASE_IN_ONE_LANE ? "one lane of " : "",
                    slot_name(arena, value.base));
    if (related && value.offset)
        text_printf(arena, text, value.offset & SIGN_BIT ? " - %u" : " + %u",
                    value.offset & SIGN_BIT ? -value.offset : value.offset);
    if (!range_is_any(value.range)) {
        text_printf(arena, text, "%s", related ? " in " : "");
        range_print(arena, text, value.range);
    } else if (!related) {
        text_printf(arena, text, "?");
    }
    if (value.marks & (MASK_HAS_ALL | MASK_HAS_SOME) && !range_is_constant(value.range))
        text_printf(arena, text, value.marks & MASK_HAS_ALL ? " (all lanes)" : " (some lane)");
    else if (value.marks & MASK_WITHIN_ENTRY && !range_is_constant(value.range))
        text_printf(arena, text, " (no added lane)");
}

void value_print(struct arena *arena, text_buffer *text, unsigned slot, struct reg_value value,
                 const struct reg_value *kept)
{
    text_printf(arena, text, "%s = ", slot_name(arena, slot));
    print_part(arena, text, value);
    if (!(value.marks & PART_WRITTEN))
        return;
    if (value.lanes)
        text_printf(arena, text, " in lanes %#" PRIx64 ", else ", value.lanes);
    else
        text_printf(arena, text, " in %s lanes, else ", value.depth ? "the active" : "some");
    print_part(arena, text, kept ? *kept : value_in(any_number));
}
