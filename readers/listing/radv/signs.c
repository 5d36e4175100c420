#include "readers/listing/radv/signs.h"

/* Mesa sets its disassembler to the shader's wave size, so these operands are spelt as wide as the
 * wave. The first row that fits a mnemonic counts. */
static const struct mask_operand {
    const char *mnemonic_part;
    unsigned position;
} mask_operands[] = {
    {"v_cmp_", 0},     {"v_cndmask_", 3}, {"_co_", 1},   {"v_div_scale_", 1},
    {"_saveexec_", 0}, {"_wrexec_", 0},   {"s_wqm_", 0},
};

static unsigned wave_of_mask(struct span operand)
{
    if (cut_prefix(&operand, "vcc") || cut_prefix(&operand, "exec"))
        return span_has_prefix(operand, "_") ? 32 : 64;
    if (!cut_prefix(&operand, "s") || !operand.length)
        return 0;
    if (char_is_digit(operand.data[0]))
        return 32;
    return operand.data[0] == '[' ? 64 : 0;
}

static unsigned wave_of_instruction(struct span text)
{
    struct span mnemonic = cut_item(&text, " \t");
    if (span_has_prefix(mnemonic, "v_dual_"))
        return 32;
    /* gfx12's s_add_co_u32 has no mask. */
    if (span_has_prefix(mnemonic, "s_") && span_holds(mnemonic, "_co_"))
        return 0;
    for (size_t i = 0; i < COUNT_OF(mask_operands); i++) {
        if (!span_holds(mnemonic, mask_operands[i].mnemonic_part))
            continue;
        for (unsigned passed = 0; passed < mask_operands[i].position; passed++)
            cut_item(&text, ",");
        return wave_of_mask(text);
    }
    return 0;
}

/* Either size may name EXEC whole or its low half. But only wave64 has a use for the high half, and
 * it never names the low half alone. */
unsigned radv_wave_of_code(const struct row *first, const struct row *end)
{
    bool names_low = false, names_whole = false;
    for (const struct row *row = first; row < end; row++) {
        if (row->kind != ROW_CODE)
            continue;
        unsigned wave = wave_of_instruction(row->text);
        if (wave)
            return wave;
        for (struct span rest = row->text; cut_through(&rest, " exec");) {
            if (span_has_prefix(rest, "_hi"))
                return 64;
            *(span_has_prefix(rest, "_lo") ? &names_low : &names_whole) = true;
        }
    }
    return names_low && !names_whole ? 32 : 0;
}

/* A size that is left open reads `0, 0, 0 (variable)`. */
static void read_workgroup(struct launch *launch, struct span text)
{
    int64_t sizes[3];
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        if (!span_integer(cut_item(&text, ","), &sizes[i]))
            return;
    struct launch stated = {0};
    if (!launch_set_workgroup(&stated, sizes, COUNT_OF(sizes)))
        *launch = stated;
}

/* The keys are those of nir_print.c, in which the work-group's has changed. */
void compute_header_read(struct compute_header *header, struct span line)
{
    if (cut_prefix(&line, "shader: MESA_SHADER_")) {
        header->is_open = span_is(line, "COMPUTE");
        header->count += header->is_open;
    } else if (!header->is_open) {
        return;
    } else if (cut_prefix(&line, "workgroup_size:") || cut_prefix(&line, "workgroup-size:") ||
               cut_prefix(&line, "local-size:")) {
        read_workgroup(&header->launch, line);
    } else if (cut_prefix(&line, "min_subgroup_size: ")) {
        cut_number(&line, &header->least_wave);
    } else if (cut_prefix(&line, "max_subgroup_size: ")) {
        cut_number(&line, &header->most_wave);
    }
}
