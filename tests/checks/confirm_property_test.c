/* Random programs with missing waits and hazards. Each confirmation is run on an interpreter that
 * shares nothing with wavelint, with random values for all that it does not name. */
#include <criterion/criterion.h>

#include "tests/support/checking.h"
#include "tests/support/generators/random.h"

enum {
    PROGRAMS = 300,
    TRIES = 40,
    MAX_LINES = 512,
    MAX_DEPTH = 3,
    FIRST_ARGUMENT = 4, /* s4 and the next ones. A counter for each depth of loops follows. */
    ARGUMENTS = 4,
    SGPRS = FIRST_ARGUMENT + ARGUMENTS + MAX_DEPTH,
    NEEDED_WAIT_STATES = 5, /* From a VALU's write of an SGPR to its use by a load. */
    FIRST_LINE = 2,
};

enum action {
    DO_LOAD,
    DO_WAIT,
    DO_USE,
    DO_WRITE_BASE,
    DO_SET,
    DO_ADD,
    DO_XOR,
    DO_AND,
    DO_DECREMENT,
    DO_EQUAL,
    DO_BELOW,
    DO_TEST_DATA,
    DO_BRANCH_ON_SCC,
    DO_BRANCH_ON_DATA,
};

/* `a` is a register or a count. `b` is a register, a constant, or the line that a branch goes to.
 */
struct line {
    enum action action;
    uint32_t a, b, c;
};

struct sample {
    struct line lines[MAX_LINES];
    uint32_t count;
    bool tests_data;
};

static struct line *add(struct sample *sample, enum action action, uint32_t a, uint32_t b)
{
    cr_assert_lt(sample->count, MAX_LINES);
    sample->lines[sample->count] = (struct line){action, a, b, 0};
    return &sample->lines[sample->count++];
}

static uint32_t any_argument(struct random *random)
{
    return FIRST_ARGUMENT + random_below(random, ARGUMENTS);
}

/* NOLINTNEXTLINE(misc-no-recursion): to MAX_DEPTH */
static void add_block(struct sample *sample, struct random *random, unsigned depth)
{
    for (uint32_t left = depth ? 1 + random_below(random, 3) : 10; left; left--) {
        uint32_t kind = random_below(random, depth < MAX_DEPTH ? 16 : 10);
        uint32_t vgpr = 1 + random_below(random, 2), sgpr = any_argument(random);
        uint32_t counter = FIRST_ARGUMENT + ARGUMENTS + depth, small = random_below(random, 4);
        if (kind < 7) {
            enum action action = (enum action)(kind % 4);
            add(sample, action, action == DO_WAIT ? small / 3 : vgpr, 0);
        } else if (kind < 10) {
            add(sample, (enum action)(DO_SET + kind - 7), sgpr,
                kind == 7 ? small : any_argument(random));
        } else if (kind < 15) {
            bool on_data = kind == 14 && sample->tests_data;
            add(sample, on_data ? DO_TEST_DATA : DO_EQUAL + kind % 2, sgpr, small);
            struct line *branch = add(sample, on_data ? DO_BRANCH_ON_DATA : DO_BRANCH_ON_SCC,
                                      random_below(random, 2), 0);
            add_block(sample, random, depth + 1);
            branch->b = sample->count;
        } else {
            add(sample, DO_AND, counter, sgpr)->c = 3;
            uint32_t top = sample->count;
            add_block(sample, random, depth + 1);
            add(sample, DO_DECREMENT, counter, 0);
            add(sample, DO_BRANCH_ON_SCC, 0, top);
        }
    }
}

static const char *text_of_line(struct line line)
{
    switch (line.action) {
    case DO_LOAD:
        return test_printf("global_load_dword v%u, v0, s[20:21]", line.a);
    case DO_WAIT:
        return test_printf("s_waitcnt vmcnt(%u)", line.a);
    case DO_USE:
        return test_printf("v_mov_b32 v8, v%u", line.a);
    case DO_WRITE_BASE:
        return "v_readfirstlane_b32 s20, v0";
    case DO_SET:
        return test_printf("s_mov_b32 s%u, %u", line.a, line.b);
    case DO_ADD:
        return test_printf("s_add_u32 s%u, s%u, s%u", line.a, line.a, line.b);
    case DO_XOR:
        return test_printf("s_xor_b32 s%u, s%u, s%u", line.a, line.a, line.b);
    case DO_AND:
        return test_printf("s_and_b32 s%u, s%u, %u", line.a, line.b, line.c);
    case DO_DECREMENT:
        return test_printf("s_sub_u32 s%u, s%u, 1", line.a, line.a);
    case DO_EQUAL:
        return test_printf("s_cmp_eq_u32 s%u, %u", line.a, line.b);
    case DO_BELOW:
        return test_printf("s_cmp_lt_u32 s%u, %u", line.a, line.b);
    case DO_TEST_DATA:
        return "v_cmp_lt_f32 vcc, 0, v9";
    case DO_BRANCH_ON_SCC:
        return test_printf("s_cbranch_scc%u L%u", line.a, line.b);
    default:
        return test_printf("s_cbranch_vccz L%u", line.b);
    }
}

static const char *text_of(const struct sample *sample)
{
    text_buffer text = {0};
    text_printf(test_arena(), &text, "; wavelint: target=gfx900:xnack-\n");
    for (uint32_t at = 0; at < sample->count; at++)
        text_printf(test_arena(), &text, "L%u: %s\n", at, text_of_line(sample->lines[at]));
    text_printf(test_arena(), &text, "L%u: s_endpgm\n", sample->count);
    return text.items;
}

struct machine {
    uint32_t sgprs[SGPRS];
    bool scc;
    uint32_t loads, finished; /* How many have been issued, and how many of those are done. */
};

static void execute(struct machine *machine, struct line line)
{
    uint32_t *sgprs = machine->sgprs;
    if (line.action == DO_LOAD)
        machine->loads++;
    else if (line.action == DO_WAIT && machine->loads - machine->finished > line.a)
        machine->finished = machine->loads - line.a;
    else if (line.action == DO_SET)
        sgprs[line.a] = line.b;
    else if (line.action == DO_ADD)
        sgprs[line.a] += sgprs[line.b];
    else if (line.action == DO_XOR)
        sgprs[line.a] ^= sgprs[line.b];
    else if (line.action == DO_AND)
        sgprs[line.a] = sgprs[line.b] & line.c;
    else if (line.action == DO_DECREMENT)
        machine->scc = !sgprs[line.a]--;
    else if (line.action == DO_EQUAL || line.action == DO_BELOW)
        machine->scc = line.action == DO_EQUAL ? sgprs[line.a] == line.b : sgprs[line.a] < line.b;
}

static bool meets_fault(const struct sample *sample, struct random *random,
                        const struct diagnostic *error, const argument_list *arguments)
{
    struct machine machine = {0};
    for (unsigned reg = 0; reg < SGPRS; reg++)
        machine.sgprs[reg] = random_below(random, 5);
    FOR_EACH(const struct witness_argument, argument, arguments)
        machine.sgprs[strtoul(argument->name + 1, NULL, 10)] = argument->value;
    uint32_t cause = error->related.items[0].place.line - FIRST_LINE;
    uint32_t caused_at = 0, caused_load = 0;
    for (uint32_t at = 0, time = 1; at < sample->count; time++) {
        struct line line = sample->lines[at];
        if (at == error->place.line - FIRST_LINE && caused_at &&
            (line.action == DO_USE ? machine.finished < caused_load
                                   : time - caused_at - 1 < NEEDED_WAIT_STATES))
            return true;
        execute(&machine, line);
        caused_at = at == cause ? time : caused_at;
        caused_load = at == cause ? machine.loads : caused_load;
        bool jumps = line.action == DO_BRANCH_ON_SCC
                         ? machine.scc == line.a
                         : line.action == DO_BRANCH_ON_DATA && random_below(random, 2);
        at = jumps ? line.b : at + 1;
    }
    return false;
}

static bool always_meets_fault(const struct sample *sample, struct random *random,
                               const struct diagnostic *error, const argument_list *arguments)
{
    bool meets = true;
    for (unsigned try = 0; meets && try < TRIES; try++)
        meets = meets_fault(sample, random, error, arguments);
    return meets;
}

static bool could_be_confirmed(const struct sample *sample, struct random *random,
                               const struct diagnostic *error)
{
    struct witness_argument items[ARGUMENTS] = {{"s4", 0}, {"s5", 0}, {"s6", 0}, {"s7", 0}};
    for (unsigned values = 0; values < 1U << 2 * ARGUMENTS; values++) {
        for (unsigned i = 0; i < ARGUMENTS; i++)
            items[i].value = values >> 2 * i & 3;
        if (always_meets_fault(sample, random, error, &(argument_list){items, ARGUMENTS, 0}))
            return true;
    }
    return false;
}

Test(confirm_property, the_arguments_lead_to_the_fault)
{
    struct random random = random_seeded("CONFIRM_SEED", 1);
    unsigned confirmed = 0, with_arguments = 0, missed = 0, impossible = 0;
    for (unsigned i = 0; i < PROGRAMS; i++) {
        struct sample sample = {.tests_data = i % 2};
        add_block(&sample, &random, 0);
        const char *text = text_of(&sample);
        struct report report;
        check_text(text, NULL, &report);
        cr_assert(report.complete, "%s", describe_report(&report));
        FOR_EACH(const struct diagnostic, error, &report.diagnostics) {
            const struct confirmation *confirmation = error->confirmation;
            if (!confirmation) {
                bool is_possible = could_be_confirmed(&sample, &random, error);
                missed += is_possible && !sample.tests_data;
                impossible += !is_possible;
                continue;
            }
            cr_assert(always_meets_fault(&sample, &random, error, &confirmation->arguments),
                      "line %u of\n%s", error->place.line, text);
            confirmed++;
            with_arguments += confirmation->arguments.count != 0;
        }
        report_free(&report);
    }
    cr_expect(confirmed > 10 * missed && 2 * with_arguments > confirmed && impossible,
              "%u confirmed, %u with arguments, %u missed, %u impossible", confirmed,
              with_arguments, missed, impossible);
}
