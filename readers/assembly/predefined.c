/* The symbols that the assembler defines: AMDGPUUsage, "Predefined Symbols". */
#include "readers/assembly/reader.h"

void predefine_symbols(struct reader *reader)
{
    struct symbols *symbols = &reader->symbols;
    reader->next_free_sgpr = symbols_set(symbols, span_of(".amdgcn.next_free_sgpr"), 0);
    reader->next_free_vgpr = symbols_set(symbols, span_of(".amdgcn.next_free_vgpr"), 0);
    for (uint32_t i = 0; i < reader->options->defsyms.count; i++) {
        const struct defsym *defsym = &reader->options->defsyms.items[i];
        symbols_set(symbols, span_of(defsym->name), defsym->value);
    }
}

void predefine_version(struct reader *reader)
{
    const struct processor *processor = reader->processor;
    const struct {
        const char *hsa, *other;
        int64_t value;
    } parts[] = {
        {".amdgcn.gfx_generation_number", ".option.machine_version_major", processor->major},
        {".amdgcn.gfx_generation_minor", ".option.machine_version_minor", processor->minor},
        {".amdgcn.gfx_generation_stepping", ".option.machine_version_stepping",
         processor->stepping},
    };
    /* The assembler has one set or the other, by its triple. Both have values here, and `.ifdef`
     * answers as it does for HSA. */
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        symbols_set(&reader->symbols, span_of(parts[i].hsa), parts[i].value);
        struct symbol *other =
            symbols_set(&reader->symbols, span_of(parts[i].other), parts[i].value);
        if (other)
            other->current->implied = true;
    }
}

static void raise_to(struct symbols *symbols, struct symbol *counter, int64_t count)
{
    if (counter->current->state == DEFINITION_VALUE && counter->current->value.number < count)
        symbol_set(symbols, counter, count);
}

/* Before gfx10, flat_scratch and xnack_mask have the last numbers below vcc. */
unsigned numbered_sgprs(const struct processor *processor)
{
    return processor->major >= 10 ? 106 : processor->major >= 8 ? 102 : 104;
}

void count_registers(struct reader *reader, struct register_ends ends)
{
    raise_to(&reader->symbols, reader->next_free_sgpr, ends.sgprs);
    raise_to(&reader->symbols, reader->next_free_vgpr, ends.vgprs);
}
