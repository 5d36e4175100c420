#include "model/semantics/scalars.h"

static struct wide_scalar read_scalars(const struct wave *wave, unsigned first, unsigned count)
{
    if (first + min_unsigned(count, 2) > REG_SCC + 1)
        return (struct wide_scalar){0};
    struct scalar low = wave->scalars[first];
    struct scalar high = count > 1 ? wave->scalars[first + 1] : (struct scalar){0, UINT32_MAX, 0};
    if (first == REG_SCC)
        low = (struct scalar){low.value & 1, low.known | ~1U, low.is_mask};
    return (struct wide_scalar){(uint64_t)high.value << 32 | low.value,
                                (uint64_t)high.known << 32 | low.known,
                                low.is_mask || first == REG_EXEC};
}

static struct wide_scalar read_constant(const struct operation *operation, unsigned source)
{
    const struct operand *operand = operation->sources[source];
    if (operand && operand->first == REG_SHARED_BASE)
        return (struct wide_scalar){(uint64_t)SHARED_APERTURE << 32 * operation->wide, UINT64_MAX,
                                    false};
    uint32_t low = 0, high = 0;
    bool known = operation_constant(operation, source, 0, &low) &&
                 (!operation->wide || operation_constant(operation, source, 1, &high));
    /* An integer constant is not converted for a float operand, so its bits are right there too. */
    return (struct wide_scalar){(uint64_t)high << 32 | low, known ? UINT64_MAX : 0, false};
}

struct wide_scalar scalar_input(const struct wave *wave, const struct operation *operation,
                                unsigned term)
{
    switch (term) {
    case TERM_EXEC:
        return read_scalars(wave, REG_EXEC, 1 + operation->wide);
    case TERM_FLAG:
        return read_scalars(wave, REG_SCC, 1);
    case TERM_TABLE:
        return (struct wide_scalar){operation->truth_table, UINT64_MAX, false};
    case TERM_OLD:
        return read_scalars(wave, operation->result->first, operation->result->count);
    default: {
        const struct operand *operand = operation->sources[term - TERM_SRC0];
        return operand && operand->count ? read_scalars(wave, operand->first, operand->count)
                                         : read_constant(operation, term - TERM_SRC0);
    }
    }
}

static void write_scalars(struct wave *wave, unsigned first, unsigned count,
                          struct wide_scalar scalar)
{
    for (unsigned i = 0; i < count && first + i <= REG_SCC; i++)
        wave->scalars[first + i] =
            (struct scalar){(uint32_t)(scalar.value >> 32 * (i % 2)),
                            (uint32_t)(scalar.known >> 32 * (i % 2)), scalar.is_mask};
}

static bool tests_for_zero(const uint8_t *flag)
{
    return flag[0] == TERM_RESULT && flag[1] == TERM_NUMBER &&
           flag[2] == TERM_COMPARE + COMPARE_NE && !flag[3];
}

/* Two worlds give a bitwise result exactly if only one input is in doubt. */
static bool worlds_suffice(const struct wave *wave, const struct operation *operation,
                           unsigned doubtful, bool has_mask)
{
    return operation->row->result && terms_are_bitwise(operation->row->result) &&
           (doubtful == 1 || (wave->guesses && has_mask));
}

void scalar_run(struct wave *wave, const struct operation *operation)
{
    const struct semantics *row = operation->row;
    uint64_t first[TERM_INPUT_END] = {0}, second[TERM_INPUT_END] = {0};
    uint64_t width = operation->wide ? UINT64_MAX : UINT32_MAX;
    unsigned doubtful = 0;
    struct wide_scalar result = {0}, flag = {0};
    FOR_EACH_BIT(term, operation->inputs) {
        struct wide_scalar input = scalar_input(wave, operation, (unsigned)term);
        first[term] = input.value;
        second[term] = input.value ^ (~input.known & width);
        doubtful += first[term] != second[term];
        result.is_mask |= input.is_mask;
    }
    if (row->result)
        result.value = first[TERM_RESULT] = terms_evaluate(row->result, first, operation->wide);
    if (operation->sets_flag && row->flag)
        flag.value = terms_evaluate(row->flag, first, operation->wide);
    if (!doubtful) {
        result.known = UINT64_MAX;
        flag.known = row->flag ? UINT64_MAX : 0;
    } else if (worlds_suffice(wave, operation, doubtful, result.is_mask)) {
        result.known = ~(result.value ^ terms_evaluate(row->result, second, operation->wide));
        if (row->flag && tests_for_zero(row->flag) &&
            (result.value & result.known || result.known == UINT64_MAX))
            flag.known = UINT64_MAX;
    } else {
        result.is_mask = false;
    }
    struct wide_scalar old_exec = read_scalars(wave, REG_EXEC, 2);
    if (row->routing != ROUTE_PLAIN)
        write_scalars(wave, REG_EXEC, 1 + operation->wide, result);
    if (operation->result)
        write_scalars(wave, operation->result->first, operation->result->count,
                      row->routing == ROUTE_SAVE_EXEC ? old_exec : result);
    if (operation->sets_flag)
        write_scalars(wave, REG_SCC, 1, flag);
}
