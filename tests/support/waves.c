#include "tests/support/waves.h"

#include "model/semantics/operation.h"
#include "readers/assembly/assembly.h"
#include "tests/support/reading.h"

const struct program *waves_read(const char *processor, unsigned wave_size, const char *text)
{
    struct read_options options = options_for(processor);
    options.wave = wave_size;
    options.max_instructions = 1000000;
    struct reading *reading = ARENA_NEW(test_arena(), struct reading, 1);
    read_assembly(test_arena(), &options, span_of(text), reading);
    cr_assert_eq(reading->problems.count, 0, "%s: %.*s", reading->problems.items->message,
                 (int)reading->problems.items->place.excerpt.length,
                 reading->problems.items->place.excerpt.data);
    program_finish(&reading->program);
    return &reading->program;
}

void wave_set_scalar(struct wave *wave, unsigned reg, uint32_t value)
{
    wave->scalars[reg] = (struct scalar){value, UINT32_MAX, false};
}

struct wave *wave_new(unsigned size)
{
    struct wave *wave = ARENA_NEW(test_arena(), struct wave, 1);
    wave->size = size;
    wave_set_scalar(wave, REG_EXEC, UINT32_MAX);
    wave_set_scalar(wave, REG_EXEC + 1, size == 64 ? UINT32_MAX : 0);
    return wave;
}

bool wave_takes_branch(const struct wave *wave, const struct program *program,
                       const struct insn *branch, bool *taken)
{
    uint32_t bits = 0;
    FOR_EACH_OPERAND(operand, program, branch) {
        for (unsigned i = 0; i < operand->count; i++) {
            if (wave->scalars[operand->first + i].known != UINT32_MAX)
                return false;
            bits |= wave->scalars[operand->first + i].value;
        }
    }
    bool on_zero = branch->op == OP_S_BRANCH || branch->op == OP_S_CBRANCH_SCC0 ||
                   branch->op == OP_S_CBRANCH_VCCZ || branch->op == OP_S_CBRANCH_EXECZ;
    *taken = on_zero == !bits;
    return true;
}

bool wave_run(struct wave *wave, const struct program *program, const struct function *function,
              bool *rows)
{
    wave->families = function->target.processor->families;
    for (uint32_t at = function->first; function_holds(function, at);) {
        const struct insn *insn = &program->insns.items[at];
        struct operation operations[MAX_OPERATIONS];
        for (unsigned i = lane_operations_of(program, insn, operations); i--;)
            rows[operations[i].row - semantics_table] = true;
        wave_step(wave, program, insn);
        bool taken = false;
        if (insn->traits & T_CONTROL && !wave_takes_branch(wave, program, insn, &taken))
            return false;
        at = taken ? insn->destination : at + 1;
    }
    return true;
}

unsigned row_named(struct span mnemonic)
{
    const char *word = test_printf(" %.*s ", (int)mnemonic.length, mnemonic.data);
    for (unsigned i = 0; i < semantics_count; i++) {
        const struct semantics *row = &semantics_table[i];
        if (strstr(test_printf(" %s %s ", row->names ? row->names : "",
                               row->wide_names ? row->wide_names : ""),
                   word))
            return i;
    }
    cr_assert_fail("no row has%s", word);
    return 0;
}
