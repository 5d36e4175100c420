/* The graph's shape and size, and divergent branches. Jumps, calls and banks are in fixtures/flow.
 */
#include "model/dataflow/facts.h"
#include "model/flow/flow.h"
#include "model/graph/dominators.h"
#include "readers/stream/stream.h"
#include "tests/support/checking.h"
#include "tests/support/generators/random.h"
#include "tests/support/reading.h"

/* Blocks are `INSTRUCTIONS>SUCCESSORS`, split by spaces and numbered from 0; `?` for `>` makes the
 * branch divergent. L loads v1, U uses it, W waits and E ends the program. */
static json_t *blocks_from(const char *text)
{
    static const char *const instructions[] = {
        ['L'] = "global_load_dword v1, v[2:3], off",
        ['U'] = "v_mov_b32 v4, v1",
        ['W'] = "s_waitcnt vmcnt(0)",
        ['E'] = "s_endpgm",
        ['I'] = "si_if s[0:1], s[2:3], 2",
        ['B'] = "s_branch 1",
    };
    json_t *blocks = json_array();
    while (*text) {
        json_t *body = json_array();
        json_t *successors = json_array();
        for (; *text != '>' && *text != '?'; text++)
            json_array_append_new(body, json_string(instructions[(unsigned char)*text]));
        bool divergent = *text++ == '?';
        for (; *text && *text != ' '; text++)
            json_array_append_new(successors, json_stringn(text, 1));
        text += *text == ' ';
        json_array_append_new(blocks,
                              json_pack("{ss so so sb}", "label",
                                        test_printf("%zu", json_array_size(blocks)), "instructions",
                                        body, "successors", successors, "divergent", divergent));
    }
    return json_pack("{so}", "blocks", blocks);
}

/* The index of each early read. */
static const char *early_reads(const char *blocks)
{
    json_t *stream = blocks_from(blocks);
    struct check_request request = {
        .target = options_for("gfx900:xnack-").target,
        .stream = stream,
        .decoder_command = &test_decoder_command,
    };
    struct report report;
    engine_check(&request, &report);
    cr_expect(report.complete, "%s: %s", blocks, describe_report(&report));
    const char *found = "";
    FOR_EACH(const struct diagnostic, diagnostic, &report.diagnostics) {
        EXPECT_TEXT(diagnostic->rule->id, "wait/read-before-load");
        found = test_printf("%s%s%u", found, *found ? " " : "", diagnostic->place.index);
    }
    report_free(&report);
    json_decref(stream);
    return found;
}

Test(divergence, carries_what_is_in_flight_from_arm_to_arm)
{
    static const struct {
        const char *name, *blocks, *reads;
    } cases[] = {
        {"uniform", ">12 L>3 U>3 WE>", ""},
        {"first to second", "?12 L>3 U>3 WE>", "1"},
        {"second to first", "?12 U>3 L>3 WE>", "0"},
        {"si_if before a branch", "IB>12 L>3 U>3 WE>", "3"},
        {"waited within the arm", "?12 LW>3 U>3 E>", ""},
        {"no arm runs twice", "?12 UL>3 >3 WE>", ""},
        {"either arm may run alone", "L?12 W>3 >3 UE>", "2"},
        {"no else", "?12 UL>2 WE>", ""},
        {"arms that end the program", "?12 L> UE>", "1"},
        {"nothing comes back from the join", "?12 U>3 >3 LE>", ""},
        {"out of a nested arm", "?15 ?23 L>4 >4 >6 U>6 WE>", "1"},
        {"within a nested arm", "?15 ?23 L>4 U>4 W>6 >6 E>", "1"},
        {"nested arms that share a join", "?14 ?23 UL>5 >5 >5 WE>", ""},
        {"a uniform branch in an arm", "?14 >23 L>5 U>5 >5 WE>", ""},
        {"three arms", "?123 U>4 >4 L>4 WE>", "0"},
        {"none of three runs twice", "?123 UL>4 >4 >4 WE>", ""},
        {"five arms", "?12345 U>6 >6 >6 >6 L>6 WE>", "0"},
        {"in an endless loop", "W?12 L>3 U>3 >0", "2"},
        {"once an iteration", "W?12 UL>3 >3 >04 E>", ""},
        {"a loop's exit before its rest", "W?12 L>3 U>03 WE>", "2"},
        {"a loop's rest before its exit", "W?12 U>3 L>03 WE>", "1"},
        {"the same loop, uniform", "W>12 U>3 L>03 WE>", ""},
        {"a loop's rest is not run again after it ends", "W?12 >3 UL>03 WE>", ""},
        {"lanes that leave at the join", "WUL?01 WE>", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *reads = early_reads(cases[i].blocks);
        cr_expect(!strcmp(reads, cases[i].reads), "%s: got `%s`, expected `%s`", cases[i].name,
                  reads, cases[i].reads);
    }
}

/* Programs of stated blocks with one instruction each, so that a block's number is its index. */

static struct program empty_program(void)
{
    return (struct program){.arena = test_arena()};
}

static void add_block(struct program *program, bool divergent, const uint32_t *successors,
                      uint32_t count)
{
    uint32_t first = program->insns.count;
    program_append(program, &(struct insn){.traits = T_PSEUDO, .marks = MARK_LABEL}, NULL);
    *VECTOR_PUSH(program->arena, &program->stated_blocks) =
        (struct stated_block){first, first + 1, program->stated_successors.count, count, divergent};
    for (uint32_t i = 0; i < count; i++)
        *VECTOR_PUSH(program->arena, &program->stated_successors) = successors[i];
}

static struct graph graph_of(struct program *program)
{
    *VECTOR_PUSH(program->arena, &program->functions) =
        (struct function){.end = program->insns.count, .target = *options_for("gfx900").target};
    struct flow flow = flow_of(program->arena, &(struct resolved_program){.program = *program},
                               program->functions.items, 0);
    cr_assert_eq(flow.problems.count, 0);
    return flow.graph;
}

enum {
    MAX_BLOCKS = 9,
    FAR = 255,
};

/* The last block is the only one without successors. */
static struct program random_program(struct random *random, bool loops, bool divergence)
{
    struct program program = empty_program();
    uint32_t count = 2 + random_below(random, MAX_BLOCKS - 1);
    for (uint32_t block = 0; block + 1 < count; block++) {
        uint32_t lowest = loops ? 0 : block + 1;
        uint32_t successors[] = {block + 1 + random_below(random, count - block - 1),
                                 lowest + random_below(random, count - lowest)};
        add_block(&program, divergence && random_below(random, 2), successors,
                  successors[0] == successors[1] || !random_below(random, 4) ? 1 : 2);
    }
    add_block(&program, false, NULL, 0);
    return program;
}

static const uint32_t *successors_of(const struct program *program, uint32_t block, uint32_t *count)
{
    *count = program->stated_blocks.items[block].successor_count;
    return program->stated_successors.items + program->stated_blocks.items[block].successors;
}

/* For each pair of blocks: what holds of the first on entry to the second. */
struct block_relation {
    uint8_t distance[MAX_BLOCKS][MAX_BLOCKS]; /* The fewest blocks between them, or FAR. */
    bool always[MAX_BLOCKS][MAX_BLOCKS];      /* Every path has run it. */
};

static void run_node(void *self, struct visit *visit)
{
    (void)self;
    uint32_t block = visit->node->first;
    bool runs = block != visit->node->end;
    FOR_EACH(const struct fact, fact, &visit->entry)
        visit_keep(visit, fact->key, fact->value + (runs && !(fact->key & FACT_KIND)), NO_INSN);
    if (runs) {
        visit_keep(visit, FACT_LEAST | block, 0, block);
        visit_keep(visit, FACT_AGREED | block, 0, block);
    }
}

static struct block_relation unrelated(void)
{
    struct block_relation relation;
    memset(relation.distance, FAR, sizeof relation.distance);
    memset(relation.always, true, sizeof relation.always);
    return relation;
}

static struct block_relation solved(const struct graph *graph)
{
    struct block_relation relation = unrelated();
    const struct facts *entries = solve(test_arena(), graph, &(struct dataflow){.run = run_node});
    for (uint32_t i = 0; i < graph->nodes.count; i++) {
        uint32_t to = graph->nodes.items[i].first;
        for (uint32_t from = 0; from < MAX_BLOCKS && to != graph->nodes.items[i].end; from++) {
            const struct fact *age = facts_find(&entries[i], FACT_LEAST | from);
            if (age && age->value < relation.distance[from][to])
                relation.distance[from][to] = age->value;
            relation.always[from][to] &= facts_find(&entries[i], FACT_AGREED | from) != NULL;
        }
    }
    return relation;
}

/* The blocks that can be reached from `block` without entering those in `barred`, and those. */
static unsigned reach(const struct program *program, uint32_t block, unsigned barred)
{
    if (barred >> block & 1)
        return barred;
    barred |= 1U << block;
    uint32_t count;
    const uint32_t *successors = successors_of(program, block, &count);
    for (uint32_t i = 0; i < count; i++)
        barred = reach(program, successors[i], barred);
    return barred;
}

static bool post_dominates(const struct program *program, uint32_t late, uint32_t early)
{
    uint32_t last = program->insns.count - 1;
    return late != early && (late == last || !(reach(program, early, 1U << late) >> last & 1));
}

static uint32_t join_of(const struct program *program, uint32_t block)
{
    uint32_t join = program->insns.count - 1;
    for (uint32_t other = 0; other < program->insns.count; other++)
        if (post_dominates(program, other, block) && post_dominates(program, join, other))
            join = other;
    return join;
}

/* Runs a wave in every way that it can go, with a stack of the arms that wait their turn. */
struct walk {
    const struct program *program;
    uint32_t joins[MAX_BLOCKS];
    uint32_t max_length;
    struct block_relation relation;
    uint32_t path[64];
};

struct waiting {
    uint32_t arm, join;
    const struct waiting *below;
};

static void walk_from(struct walk *walk, uint32_t block, uint32_t length,
                      const struct waiting *waiting)
{
    if (waiting && waiting->join == block) {
        walk_from(walk, waiting->arm, length, waiting->below);
        return;
    }
    unsigned before = 0;
    for (uint32_t i = 0; i < length; i++) {
        uint8_t *distance = &walk->relation.distance[walk->path[i]][block];
        *distance = min_unsigned(*distance, length - 1 - i);
        before |= 1U << walk->path[i];
    }
    for (uint32_t from = 0; from < MAX_BLOCKS; from++)
        walk->relation.always[from][block] &= before >> from & 1;
    if (length == walk->max_length)
        return;
    walk->path[length] = block;
    uint32_t count;
    const uint32_t *successors = successors_of(walk->program, block, &count);
    for (uint32_t i = 0; i < count; i++) {
        walk_from(walk, successors[i], length + 1, waiting);
        if (count == 2 && walk->program->stated_blocks.items[block].divergent)
            walk_from(walk, successors[i], length + 1,
                      &(struct waiting){successors[1 - i], walk->joins[block], waiting});
    }
}

static struct block_relation walked(const struct program *program, uint32_t max_length)
{
    struct walk walk = {.program = program, .max_length = max_length, .relation = unrelated()};
    for (uint32_t block = 0; block < program->insns.count; block++)
        walk.joins[block] = join_of(program, block);
    unsigned reached = 0;
    for (uint32_t root = 0; root < program->insns.count; root++) {
        if (!(reached >> root & 1))
            walk_from(&walk, root, 0, NULL);
        reached = reach(program, root, reached);
    }
    return walk.relation;
}

static void expect_exact(bool loops, bool divergence, uint32_t max_length)
{
    for (uint64_t seed = 0; seed < 1000; seed++) {
        struct program program = random_program(&(struct random){seed}, loops, divergence);
        struct graph graph = graph_of(&program);
        struct block_relation found = solved(&graph);
        struct block_relation expected = walked(&program, max_length);
        cr_assert(!memcmp(&found, &expected, sizeof found), "seed %u", (unsigned)seed);
    }
}

Test(paths, uniform_branches_give_exactly_the_walked_paths)
{
    expect_exact(true, false, 2 * MAX_BLOCKS);
}

Test(paths, divergent_branches_without_loops_do_too)
{
    expect_exact(false, true, 63);
}

Test(paths, divergent_loops_lose_no_walked_path)
{
    for (uint64_t seed = 0; seed < 1000; seed++) {
        struct program program = random_program(&(struct random){seed}, true, true);
        struct graph graph = graph_of(&program);
        struct block_relation found = solved(&graph);
        struct block_relation expected = walked(&program, 8);
        for (uint32_t from = 0; from < MAX_BLOCKS; from++)
            for (uint32_t to = 0; to < MAX_BLOCKS; to++)
                if (found.distance[from][to] > expected.distance[from][to] ||
                    found.always[from][to] > expected.always[from][to])
                    cr_assert_fail("seed %u, from %u to %u", (unsigned)seed, from, to);
    }
}

Test(paths, post_dominators_match_their_definition)
{
    for (uint64_t seed = 0; seed < 1000; seed++) {
        struct program program = random_program(&(struct random){seed}, true, false);
        struct graph graph = graph_of(&program);
        struct dominators tree = post_dominators_of(test_arena(), &graph);
        for (uint32_t i = 0; i < graph.nodes.count; i++) {
            const struct node *node = &graph.nodes.items[i];
            if (node->successor_count
                    ? graph.nodes.items[tree.parent[i]].first != join_of(&program, node->first)
                    : tree.parent[i] != graph.nodes.count)
                cr_assert_fail("seed %u, block %u", (unsigned)seed, node->first);
        }
    }
}

/* Whether some copy of one block leads to some copy of the other with no instruction between. */
static bool leads_to(const struct graph *graph, const struct node *from, uint32_t to)
{
    for (uint32_t i = 0; i < from->successor_count; i++) {
        const struct node *next = &graph->nodes.items[graph_successors(graph, from)[i]];
        if (next->first == next->end ? leads_to(graph, next, to) : next->first == to)
            return true;
    }
    return false;
}

static bool follows(const struct graph *graph, uint32_t from, uint32_t to)
{
    FOR_EACH(const struct node, node, &graph->nodes)
        if (node->first == from && node->end > from && leads_to(graph, node, to))
            return true;
    return false;
}

static struct graph linear_graph_of(struct program *program)
{
    struct graph graph = graph_of(program);
    uint64_t size = graph.nodes.count;
    FOR_EACH(const struct node, node, &graph.nodes)
        size += node->successor_count;
    cr_expect_leq(size, 100 * (uint64_t)program->insns.count + 20000);
    return graph;
}

enum {
    MANY = 10000
};

Test(size, diamonds_in_a_row_are_all_exact)
{
    struct program program = empty_program();
    for (uint32_t at = 0; at < 3 * MANY; at += 3) {
        add_block(&program, true, (uint32_t[]){at + 1, at + 2}, 2);
        add_block(&program, false, (uint32_t[]){at + 3}, 1);
        add_block(&program, false, (uint32_t[]){at + 3}, 1);
    }
    add_block(&program, false, NULL, 0);
    cr_expect_eq(graph_of(&program).nodes.count, 5 * MANY + 1);
}

Test(size, a_chain_of_else_ifs_keeps_its_paths_past_the_budget)
{
    struct program program = empty_program();
    for (uint32_t at = 0; at < 2 * MANY; at += 2) {
        add_block(&program, true, (uint32_t[]){at + 1, at + 2}, 2);
        add_block(&program, false, (uint32_t[]){2 * MANY}, 1);
    }
    add_block(&program, false, NULL, 0);
    struct graph graph = linear_graph_of(&program);
    for (uint32_t at = 0; at < 2 * MANY - 2; at += 2 * 499) {
        cr_expect(follows(&graph, at + 1, at + 2), "block %u", at + 1);
        cr_expect(follows(&graph, 2 * MANY - 1, at + 1), "block %u", at + 1);
    }
}

Test(size, nested_loops_with_divergent_exits)
{
    const uint32_t depth = 50;
    struct program program = empty_program();
    for (uint32_t level = 0; level < depth; level++)
        add_block(&program, true, (uint32_t[]){level + 1, 3 * depth - 1 - 2 * level}, 2);
    for (uint32_t level = depth, at = depth; level-- > 0; at += 2) {
        add_block(&program, true, (uint32_t[]){level, at + 2}, 2);
        add_block(&program, false, (uint32_t[]){at + 2}, 1);
    }
    add_block(&program, false, NULL, 0);
    struct graph graph = linear_graph_of(&program);
    for (uint32_t level = 0; level < depth; level++)
        cr_expect(follows(&graph, 3 * depth - 1 - 2 * level, level + 1), "level %u", level);
}

Test(size, an_irreducible_tangle)
{
    struct random random = {1};
    struct program program = empty_program();
    for (uint32_t at = 0; at < MANY; at++)
        add_block(&program, true, (uint32_t[]){at + 1, random_below(&random, MANY)}, 2);
    add_block(&program, false, NULL, 0);
    linear_graph_of(&program);
}

static struct flow flow_of_stream(json_t *instructions)
{
    json_t *params = json_pack("{so}", "instructions", instructions);
    struct read_options options = options_for("gfx1030");
    options.max_instructions = DEFAULT_MAX_INSTRUCTIONS;
    struct reading reading;
    read_stream(test_arena(), &options, params, &reading);
    EXPECT_TEXT(problems_of(&reading), "");
    program_finish(&reading.program);
    struct flow flow = flow_of(test_arena(), &(struct resolved_program){.program = reading.program},
                               reading.program.functions.items, 0);
    json_decref(params);
    return flow;
}

static void append(json_t *instructions, const char *text, unsigned times)
{
    while (times--)
        json_array_append_new(instructions, json_string(text));
}

Test(size, paths_meet_again_after_long_branches)
{
    json_t *instructions = json_array();
    for (unsigned i = 0; i < MANY; i++) {
        unsigned reg = 2 * (i % 40);
        append(instructions, "s_cbranch_vccz 3", 1);
        append(instructions, test_printf("s_getpc_b64 s[%u:%u]", reg, reg + 1), 1);
        append(instructions, test_printf("s_add_u32 s%u, s%u, 8", reg, reg), 1);
        append(instructions, test_printf("s_setpc_b64 s[%u:%u]", reg, reg + 1), 1);
    }
    append(instructions, "s_endpgm", 1);
    append(instructions, "s_code_end", 64);
    struct flow flow = flow_of_stream(instructions);
    cr_expect_eq(flow.problems.count, 0);
    cr_expect_eq(flow.graph.nodes.count, 2 * MANY + 1);
}

static struct flow flow_of_calls(unsigned callers)
{
    json_t *instructions = json_array();
    append(instructions, "s_call_b64 s[8:9], helper", callers);
    append(instructions, "s_endpgm", 1);
    json_array_append_new(instructions, json_pack("{ss}", "label", "helper"));
    append(instructions, "s_setpc_b64 s[8:9]", 1);
    return flow_of_stream(instructions);
}

Test(size, a_subroutine_is_copied_up_to_a_cap)
{
    struct flow flow = flow_of_calls(1024);
    cr_expect_eq(flow.problems.count, 0);
    cr_expect_eq(flow.graph.nodes.count, 2 * 1024 + 1);

    flow = flow_of_calls(1025);
    cr_assert_eq(flow.problems.count, 1);
    cr_expect_eq(flow.problems.items[0].kind, PROBLEM_LIMIT);
    cr_expect_eq(flow.problems.items[0].insn, 1026);
}

Test(size, copies_of_a_fault_count_once_towards_the_limit)
{
    json_t *instructions = json_array();
    append(instructions, "s_call_b64 s[8:9], helper", 100);
    append(instructions, "s_endpgm", 1);
    json_array_append_new(instructions, json_pack("{ss}", "label", "helper"));
    append(instructions, "global_load_dword v1, v[2:3], off", 1);
    append(instructions, "v_mov_b32 v4, v1", 1);
    append(instructions, "s_setpc_b64 s[8:9]", 1);
    json_t *stream = json_pack("{so}", "instructions", instructions);
    struct check_request request = {
        .target = options_for("gfx900:xnack-").target,
        .stream = stream,
        .limits = {DEFAULT_MAX_INSTRUCTIONS, DEFAULT_MAX_SECONDS, 2},
    };
    struct report report;
    engine_check(&request, &report);
    cr_expect(report.complete && report.diagnostics.count == 1, "%s", describe_report(&report));
    report_free(&report);
    json_decref(stream);
}
