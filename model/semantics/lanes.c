#include "model/semantics/lanes.h"

#include "model/semantics/routes.h"
#include "model/semantics/scalars.h"

/* `half` is the one that the reader needs, or HALF_BOTH. */
static void read_vectors(const struct wave *wave, const struct operand *operand, unsigned half,
                         struct mask exec, struct lane_column *column)
{
    const struct lanes *lanes = &wave->vectors[operand->first - REG_VGPR];
    memcpy(column->low, lanes->values, sizeof column->low);
    column->known = lanes_known(lanes, exec);
    if (half != HALF_BOTH)
        column->known |=
            lanes->known_halves[half == HALF_HIGH] & ~lanes->absent[0] & ~lanes->absent[1];
    if (operand->count > 1) {
        memcpy(column->high, lanes[1].values, sizeof column->high);
        column->known &= lanes_known(lanes + 1, exec);
    }
}

static bool is_high_half(const struct operation *operation, const struct operand *operand,
                         unsigned op_sel_bit)
{
    return (operand->count && operand->halves == HALF_HIGH) ||
           operation->insn->modifiers.op_sel >> op_sel_bit & 1;
}

/* The part of a source that is read, as an enum sdwa_select. */
static unsigned part_read(const struct operation *operation, unsigned source)
{
    const struct insn *insn = operation->insn;
    unsigned select =
        insn->traits & T_SDWA && source < 2
            ? modifier_field_of(insn->modifiers, source ? SDWA_SRC1_SEL : SDWA_SRC0_SEL)
            : SDWA_DWORD;
    if (select == SDWA_DWORD && operation->row->halves >> source & 1)
        return SDWA_WORD_0 + is_high_half(operation, operation->sources[source], source);
    return select;
}

/* Compilers widen a 16-bit result by masking it. */
static bool masks_low_half(const struct operation *operation, unsigned source)
{
    const uint8_t *terms = operation->row->result;
    uint32_t mask;
    return source < 2 && terms && terms[0] == TERM_SRC0 && terms[1] == TERM_SRC1 &&
           terms[2] == TERM_AND && !terms[3] && operation_constant(operation, !source, 0, &mask) &&
           mask <= UINT16_MAX;
}

static void read_source(const struct wave *wave, const struct operation *operation, unsigned source,
                        struct pending_write *write, struct lane_column *column)
{
    const struct operand *operand = operation->sources[source];
    const struct insn *insn = operation->insn;
    unsigned part = operand ? part_read(operation, source) : SDWA_DWORD;
    if (operand && reg_is_vector(operand->first)) {
        unsigned half = part == SDWA_DWORD
                            ? masks_low_half(operation, source) ? HALF_LOW : HALF_BOTH
                        : part >= SDWA_WORD_0 ? HALF_LOW << (part - SDWA_WORD_0)
                                              : HALF_LOW << part / 2;
        if (operation->wide)
            memset(column->high, 0, sizeof column->high);
        read_vectors(wave, operand, half, write->exec, column);
    } else {
        struct wide_scalar scalar = scalar_input(wave, operation, TERM_SRC0 + source);
        column_fill(column, scalar.value, operation->wide);
        column->known = scalar.known == UINT64_MAX ? UINT64_MAX : 0;
    }
    if (insn->traits & T_DPP && !source)
        route_dpp(insn->modifiers, column, write);
    if (part == SDWA_DWORD)
        return;
    route_from_part(
        column, part,
        insn->traits & T_SDWA &&
            modifier_field_of(insn->modifiers, source ? SDWA_SRC1_SEXT : SDWA_SRC0_SEXT));
    if (operation->row->halves >> source & 1)
        route_from_part(column, SDWA_WORD_0, operation->row->signed_halves);
}

static void read_input(const struct wave *wave, const struct operation *operation, unsigned term,
                       struct pending_write *write, struct lane_column *column)
{
    if (term <= TERM_SRC2) {
        read_source(wave, operation, term - TERM_SRC0, write, column);
        return;
    }
    column_fill(column, operation->truth_table, operation->wide);
    column->known = UINT64_MAX;
    if (term == TERM_OLD) {
        read_vectors(wave, operation->result, HALF_BOTH, write->exec, column);
    } else if (term == TERM_LANE) {
        for (unsigned lane = 0; lane < MAX_LANES; lane++)
            column->low[lane] = lane;
    } else if (term == TERM_FLAG) {
        struct mask flags =
            wave_mask(wave, operation->mask_in ? operation->mask_in->first : REG_END);
        column->known = ~(flags.worlds[0] ^ flags.worlds[1]);
        for (unsigned lane = 0; lane < MAX_LANES; lane++)
            column->low[lane] = flags.worlds[0] >> lane & 1;
    }
}

static uint64_t nonzero_lanes(const struct lane_column *column)
{
    uint64_t lanes = 0;
    for (unsigned lane = 0; lane < MAX_LANES; lane++)
        lanes |= (uint64_t)(column->low[lane] != 0) << lane;
    return lanes;
}

/* NOLINTBEGIN(*.ArrayBound): every term of a row finds its arguments on the stack */
/* A select needs only the input that it picks, as where llc gives inactive lanes a neutral value.
 */
static uint64_t known_after(unsigned term, const struct lane_column *const *arguments, bool wide)
{
    if (term == TERM_SELECT && !wide) {
        uint64_t first = nonzero_lanes(arguments[0]);
        return arguments[0]->known &
               ((first & arguments[1]->known) | (~first & arguments[2]->known));
    }
    uint64_t known = UINT64_MAX;
    for (unsigned i = term_arity(term); i-- > 0;)
        known &= arguments[i]->known;
    return known;
}

/* NOLINTEND(*.ArrayBound) */

static void evaluate(const uint8_t *terms, const struct lane_column inputs[TERM_INPUT_END],
                     bool wide, struct lane_column *result)
{
    struct lane_column made[MAX_TERM_DEPTH];
    const struct lane_column *stack[MAX_TERM_DEPTH] = {0};
    for (unsigned depth = 0; terms && *terms; terms++, depth++) {
        depth -= term_arity(*terms);
        if (*terms < TERM_INPUT_END) {
            stack[depth] = &inputs[*terms];
            continue;
        }
        uint64_t known = known_after(*terms, stack + depth, wide);
        term_apply_to_lanes(*terms, stack + depth, wide, &made[depth]);
        made[depth].known = known;
        stack[depth] = &made[depth];
    }
    if (!stack[0]) {
        *result = (struct lane_column){0};
        return;
    }
    memcpy(result->low, stack[0]->low, sizeof result->low);
    if (wide)
        memcpy(result->high, stack[0]->high, sizeof result->high);
    result->known = stack[0]->known;
}

static void place_result(const struct wave *wave, const struct operation *operation,
                         struct pending_write *write)
{
    const struct insn *insn = operation->insn;
    const struct lanes *old = &wave->vectors[operation->result->first - REG_VGPR];
    bool has_16_bits = operation->row->halves & HALF_RESULT;
    unsigned sources = 1U + !!operation->sources[1] + !!operation->sources[2];
    if (insn->traits & T_SDWA) {
        unsigned select = modifier_field_of(insn->modifiers, SDWA_DST_SEL);
        if (has_16_bits)
            route_from_part(&write->result, SDWA_WORD_0, false);
        if (select == SDWA_DWORD)
            return;
        if (insn->modifiers.clamp) /* The manuals do not say to which width. */
            write->result.known = 0;
        route_to_part(old, select, modifier_field_of(insn->modifiers, SDWA_DST_UNUSED), write);
    } else if (has_16_bits) {
        bool high = is_high_half(operation, operation->result, sources);
        bool zeroes = !high && wave->families & (operation->row->keeps_half ? GFX8 : GFX6_TO_9);
        route_to_part(old, SDWA_WORD_0 + high, zeroes ? SDWA_UNUSED_PAD : SDWA_UNUSED_PRESERVE,
                      write);
    }
}

static void run(const struct wave *wave, const struct operation *operation,
                struct pending_write *write)
{
    const struct semantics *row = operation->row;
    struct lane_column inputs[TERM_INPUT_END];
    write->exec = write->written = wave_mask(wave, REG_EXEC);
    write->known_halves[0] = write->known_halves[1] = 0;
    FOR_EACH_BIT(term, operation->inputs)
        read_input(wave, operation, (unsigned)term, write, &inputs[term]);
    bool routes = routing_is_between_lanes(row->routing);
    evaluate(row->result, inputs, operation->wide, &write->result);
    if (routes || operation->sets_flag || operation->clamps)
        inputs[TERM_RESULT] = write->result;
    if (operation->sets_flag)
        evaluate(row->flag, inputs, operation->wide, &write->flag);
    if (operation->clamps)
        evaluate(row->clamped, inputs, operation->wide, &write->result);
    if (operation->result && reg_is_vector(operation->result->first))
        place_result(wave, operation, write);
    if (operation->swapped)
        read_vectors(wave, operation->swapped, HALF_BOTH, write->exec, &write->swapped);
    if (routes)
        route_between_lanes(wave, operation, inputs, write);
}

void wave_reset(struct wave *wave, const struct target *target)
{
    for (unsigned word = 0; word < COUNT_OF(wave->written); word++)
        FOR_EACH_BIT(bit, wave->written[word])
            wave->vectors[64 * word + bit] = (struct lanes){0};
    memset(wave, 0, offsetof(struct wave, vectors));
    wave->size = target->wave;
    wave->families = target->processor->families;
}

void wave_write_lanes(struct wave *wave, unsigned reg, const uint32_t *values, uint64_t known,
                      struct mask written)
{
    struct lanes *lanes = &wave->vectors[reg - REG_VGPR];
    uint64_t changed = mask_possible(written);
    lanes->writes++;
    bits_set(wave->written, reg - REG_VGPR);
    lanes->known =
        (lanes->known & ~changed) | (known & (wave->guesses ? changed : mask_certain(written)));
    for (unsigned i = 0; i < 2; i++) {
        lanes->known_halves[i] &= ~changed;
        lanes->absent[i] = (lanes->absent[i] & ~changed) | (changed & ~written.worlds[i]);
    }
    if (values && !(wave_all_lanes(wave) & ~changed))
        memcpy(lanes->values, values, sizeof lanes->values);
    else if (values)
        FOR_EACH_BIT(lane, changed)
            lanes->values[lane] = values[lane];
}

static void write_mask(struct wave *wave, unsigned reg, struct mask mask)
{
    for (unsigned half = 0; half < (wave->size > 32 ? 2U : 1U) && reg_is_scalar(reg + half); half++)
        wave->scalars[reg + half] =
            (struct scalar){(uint32_t)(mask.worlds[0] >> 32 * half),
                            (uint32_t)(~(mask.worlds[0] ^ mask.worlds[1]) >> 32 * half), true};
}

/* An inactive lane's bit is 0. That of a lane which DPP does not write is in doubt. A test in doubt
 * holds in the first world in which its lane is active. */
static void write_flag(struct wave *wave, const struct program *program,
                       const struct operation *operation, const struct pending_write *write)
{
    uint64_t known = write->flag.known & mask_possible(write->written);
    uint64_t set = nonzero_lanes(&write->flag) & known;
    const uint64_t *exec = write->exec.worlds;
    struct mask mask = {{(set | ~known) & exec[0], (set | (~known & ~exec[0])) & exec[1]}};
    if (operation->mask_out && operation->mask_out->count)
        write_mask(wave, operation->mask_out->first, mask);
    if (operation->insn->traits & T_COMPARE &&
        program_access(program, operation->insn, true, REG_EXEC, 1))
        write_mask(wave, REG_EXEC, mask);
}

/* The words of a 64-bit result that need only the same word of the sources: both for a move, and
 * the low one for sums and products. Compilers leave the other undefined where they do not need it.
 */
static unsigned separate_words(const struct operation *operation)
{
    const uint8_t *terms = operation->row->result;
    if (!operation->wide || !terms || operation->clamps || operation->insn->traits & T_DPP)
        return 0;
    const uint8_t *term = terms;
    while (*term &&
           (*term <= TERM_SRC2 || *term == TERM_ADD || *term == TERM_SUB || *term == TERM_MUL))
        term++;
    return *term ? 0 : terms[1] ? 1 : 2;
}

static uint64_t known_lanes_of(const struct wave *wave, unsigned reg, struct mask exec)
{
    if (reg_is_vector(reg))
        return lanes_known(&wave->vectors[reg - REG_VGPR], exec);
    return reg < REG_SCC && wave->scalars[reg].known == UINT32_MAX ? UINT64_MAX : 0;
}

static uint64_t known_word(const struct wave *wave, const struct operation *operation,
                           unsigned word, struct mask exec)
{
    uint64_t known = UINT64_MAX;
    uint32_t constant;
    FOR_EACH_BIT(term, operation->inputs) {
        const struct operand *source = operation->sources[term - TERM_SRC0];
        known &= source->count > word ? known_lanes_of(wave, source->first + word, exec)
                 : operation_constant(operation, (unsigned)term - TERM_SRC0, word, &constant)
                     ? UINT64_MAX
                     : 0;
    }
    return known;
}

static void commit(struct wave *wave, const struct program *program,
                   const struct operation *operation, const struct pending_write *write)
{
    const struct operand *result = operation->result;
    const struct lane_column *column = &write->result;
    if (result && result->count && reg_is_scalar(result->first)) {
        wave->scalars[result->first] =
            (struct scalar){column->low[0], column->known & 1 ? UINT32_MAX : 0, false};
    } else if (result && reg_is_vector(result->first)) {
        uint64_t known[2] = {column->known, column->known};
        for (unsigned i = separate_words(operation); i-- > 0;)
            known[i] |= known_word(wave, operation, i, write->exec);
        for (unsigned i = 0; i < result->count; i++)
            wave_write_lanes(wave, result->first + i, i % 2 ? column->high : column->low,
                             known[i % 2], write->written);
        for (unsigned half = 0; half < 2; half++)
            wave->vectors[result->first - REG_VGPR].known_halves[half] |=
                write->known_halves[half] & mask_certain(write->written);
    }
    if (operation->swapped)
        wave_write_lanes(wave, operation->swapped->first, write->swapped.low, write->swapped.known,
                         write->written);
    if (operation->sets_flag)
        write_flag(wave, program, operation, write);
}

static bool is_result_of(const struct operand *operand, const struct operation *operations,
                         unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        if (operand == operations[i].result || operand == operations[i].swapped ||
            (operations[i].sets_flag && !reg_is_vector(operand->first)))
            return true;
    return false;
}

/* A vector instruction without a row writes only active lanes, unless it ignores EXEC. */
static void forget(struct wave *wave, const struct insn *insn, unsigned first, unsigned count,
                   struct mask exec)
{
    bool writes_mask = insn->traits & T_COMPARE;
    if (insn->traits & (T_MFMA | T_WMMA) || insn_may_ignore_exec(insn))
        exec = (struct mask){{UINT64_MAX, UINT64_MAX}};
    for (unsigned reg = first; reg < first + count; reg++)
        if (reg_is_vector(reg))
            wave_write_lanes(wave, reg, NULL, 0, exec);
        else if (reg <= REG_SCC)
            wave->scalars[reg] = (struct scalar){0};
    if (writes_mask && count && reg_is_scalar(first))
        write_mask(wave, first, (struct mask){{exec.worlds[0], exec.worlds[1] & ~exec.worlds[0]}});
}

bool wave_may_know(const struct wave *wave, const struct operation *operations, unsigned count)
{
    if (count != 1 || operations->insn->traits & T_SALU ||
        operations->row->routing != ROUTE_PLAIN || operations->mask_in || operations->row->halves ||
        operations->insn->traits & (T_SDWA | T_DPP))
        return true;
    struct mask exec = wave_mask(wave, REG_EXEC);
    uint64_t known = mask_possible(exec);
    for (unsigned i = 0; i < COUNT_OF(operations->sources); i++) {
        const struct operand *source = operations->sources[i];
        const struct lanes *lanes = source && reg_is_vector(source->first)
                                        ? &wave->vectors[source->first - REG_VGPR]
                                        : NULL;
        if (lanes)
            known &=
                lanes->known | lanes->known_halves[0] | (source->count > 1 ? lanes[1].known : 0);
    }
    return known;
}

void wave_apply(struct wave *wave, const struct program *program, const struct insn *insn,
                const struct operation *operations, unsigned count)
{
    if (count && insn->traits & T_SALU) {
        scalar_run(wave, operations);
        return;
    }
    if (insn->op == OP_UNREAD || insn->marks & MARK_UNBOUNDED_RESULT) {
        struct mask all = {{UINT64_MAX, UINT64_MAX}};
        if (insn->op == OP_UNREAD || insn->traits & T_SALU)
            forget(wave, insn, 0, REG_SCC + 1, all);
        forget(wave, insn, REG_VGPR, REG_END - REG_VGPR, all);
        return;
    }
    struct pending_write writes[MAX_OPERATIONS];
    struct mask exec = wave_mask(wave, REG_EXEC);
    for (unsigned i = 0; i < count; i++)
        run(wave, &operations[i], &writes[i]);
    FOR_EACH_OPERAND(operand, program, insn)
        if (operand->written && !is_result_of(operand, operations, count))
            forget(wave, insn, operand->first, operand->count, exec);
    for (unsigned i = 0; i < count; i++)
        commit(wave, program, &operations[i], &writes[i]);
}

void wave_step(struct wave *wave, const struct program *program, const struct insn *insn)
{
    struct operation operations[MAX_OPERATIONS];
    wave_apply(wave, program, insn, operations, lane_operations_of(program, insn, operations));
}
