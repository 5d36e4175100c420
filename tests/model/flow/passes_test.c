/* What model/flow/flow.h promises of its passes. */
#include <criterion/criterion.h>

#include "model/flow/flow.h"
#include "tests/support/scratch.h"
#include "tests/support/waves.h"

Test(passes, each_runs_on_demand_and_once)
{
    struct resolved_program resolved = {.program = *waves_read("gfx900", 64,
                                                               "loop: s_cmp_eq_u32 s0, 0\n"
                                                               "s_cbranch_scc1 loop\n"
                                                               "s_cbranch_scc1 loop\n"
                                                               "s_endpgm\n")};
    struct arena *arena = arena_child(test_arena());
    struct flow flow = flow_of(arena, &resolved, resolved.program.functions.items, 0), first;
    cr_expect(!flow.values.entries && !flow.dominators.parent && !flow.post_dominators.parent &&
              !flow.loops.header && !flow.feasible_graph.nodes.count);
    flow_loops(&flow);
    cr_expect(flow.dominators.parent && !flow.values.entries && !flow.post_dominators.parent);
    struct arena before;
    for (unsigned round = 0; round < 2; round++) {
        memcpy(&first, &flow, sizeof flow);
        before = *arena;
        cr_expect(flow_values(&flow)->entries && flow_dominators(&flow)->parent &&
                  flow_post_dominators(&flow)->parent && flow_loops(&flow)->header);
        cr_expect_neq(flow_feasible_graph(&flow)->successors, flow.graph.successors);
    }
    cr_expect_arr_eq(&flow, &first, sizeof flow);
    cr_expect(arena->next == before.next && arena->blocks == before.blocks);
    cr_expect_not(resolved.copied);
}

static const char *bytes_of(const struct program *program, size_t *size)
{
    text_buffer bytes = {0};
    text_append(test_arena(), &bytes,
                (struct span){(const char *)program->insns.items,
                              program->insns.count * sizeof(struct insn)});
    text_append(test_arena(), &bytes,
                (struct span){(const char *)program->operands.items,
                              program->operands.count * sizeof(struct operand)});
    text_append(test_arena(), &bytes,
                (struct span){(const char *)program->functions.items,
                              program->functions.count * sizeof(struct function)});
    *size = bytes.count;
    return bytes.items;
}

Test(passes, change_only_their_copy_of_the_program)
{
    static const struct {
        const char *processor, *text;
    } cases[] = {
        {"gfx1250", "s_set_vgpr_msb 0x40\nv_mov_b32 v1, 0\ns_endpgm\n"},
        {"gfx1030", "s_mov_b32 m0, 2\nv_movrels_b32 v1, v4\ns_endpgm\n"},
        {"gfx1030", "s_getpc_b64 s[4:5]\ns_add_u32 s4, s4, s6\ns_addc_u32 s5, s5, 0\n"
                    "s_setpc_b64 s[4:5]\n.type cases,@function\ncases: s_nop 0\ns_endpgm\n"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct program *original = waves_read(cases[i].processor, 32, cases[i].text);
        size_t size;
        const char *before = bytes_of(original, &size);
        struct resolved_program resolved = {.program = *original};
        struct flow flow = flow_of(test_arena(), &resolved, original->functions.items, 0);
        flow_feasible_graph(&flow);
        cr_expect(!memcmp(bytes_of(original, &size), before, size), "%s", cases[i].text);
        cr_expect(memcmp(bytes_of(flow.program, &size), before, size), "%s", cases[i].text);
    }
}
