#include "model/isa.h"

#include "base/search.h"

/* The first row whose name is not less than `name`. Rows start with their name. */
static unsigned lower_bound(const void *rows, unsigned count, size_t row_size, const char *name)
{
    unsigned at;
    BISECT(at, count, strcmp((const char *)rows + (at * row_size), name) < 0);
    return at;
}

static bool exists_on(const struct isa_mnemonic *mnemonic, uint32_t sets)
{
    for (unsigned i = 0; i < mnemonic->choice_count; i++)
        if (isa_choices[mnemonic->choices + i].sets & sets)
            return true;
    return false;
}

const struct isa_mnemonic *isa_find_mnemonic(const char *name, uint32_t sets)
{
    unsigned at = lower_bound(isa_mnemonics, isa_mnemonic_count, sizeof *isa_mnemonics, name);
    if (at < isa_mnemonic_count && !strcmp(isa_mnemonics[at].name, name) &&
        exists_on(&isa_mnemonics[at], sets))
        return &isa_mnemonics[at];

    at = lower_bound(isa_aliases, isa_alias_count, sizeof *isa_aliases, name);
    for (; at < isa_alias_count && !strcmp(isa_aliases[at].name, name); at++)
        if (isa_aliases[at].sets & sets)
            return &isa_mnemonics[isa_aliases[at].mnemonic];
    return NULL;
}

const struct isa_symbol *isa_find_symbol(const char *name, uint32_t sets)
{
    unsigned at = lower_bound(isa_symbols, isa_symbol_count, sizeof *isa_symbols, name);
    for (; at < isa_symbol_count && !strcmp(isa_symbols[at].name, name); at++)
        if (isa_symbols[at].sets & sets)
            return &isa_symbols[at];
    return NULL;
}

const struct isa_pseudo *isa_find_pseudo(const char *name, uint32_t sets)
{
    unsigned at;
    BISECT(at, isa_pseudo_count, strcmp(isa_pseudo_text + isa_pseudos[at].name, name) < 0);
    for (; at < isa_pseudo_count && !strcmp(isa_pseudo_text + isa_pseudos[at].name, name); at++)
        if (isa_pseudos[at].sets & sets)
            return &isa_pseudos[at];
    return NULL;
}

const char *isa_mnemonic_name(uint16_t mnemonic)
{
    return isa_mnemonics[mnemonic].name;
}
