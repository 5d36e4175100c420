#include "model/flow/choices.h"

enum {
    MAX_STORED = 1 << 14,
};

bool choice_add(struct choice *choice, uint32_t number)
{
    uint32_t at = choice->count;
    while (at && choice->items[at - 1] > number)
        at--;
    if (at && choice->items[at - 1] == number)
        return true;
    if (choice->count == MAX_CHOICES)
        return false;
    memmove(choice->items + at + 1, choice->items + at, (choice->count++ - at) * sizeof number);
    choice->items[at] = number;
    return true;
}

uint32_t choices_store(struct choices *choices, const struct choice *choice)
{
    uint32_t hash = 0;
    FOR_EACH(const uint32_t, number, choice)
        hash = (hash + *number) * UINT32_C(0x9e3779b1);
    uint32_t *latest = &choices->buckets[(hash >> 16) % CHOICE_BUCKETS];
    for (uint32_t at = *latest; at; at = choices->list.items[at - 1].previous) {
        const struct choice *known = &choices->list.items[at - 1].choice;
        arena_spend(choices->arena, 1);
        if (known->count == choice->count &&
            memcmp(known->items, choice->items, known->count * sizeof *known->items) == 0)
            return at - 1;
    }
    if (choices->list.count == MAX_STORED)
        return NO_CHOICE;
    *VECTOR_PUSH(choices->arena, &choices->list) = (struct stored_choice){*choice, *latest};
    *latest = choices->list.count;
    return *latest - 1;
}
