#include "engine/dump.h"

#include <inttypes.h>

#include "checks/checks.h"
#include "engine/diagnostics.h"
#include "model/isa.h"
#include "model/kernel.h"

enum {
    LONGEST_PIECE = 1024, /* Of a line. Graphviz refuses a string of 16 KiB. */
};

struct dumper {
    struct arena *arena;
    text_buffer *text;
    const struct reading *reading;
    const struct check_request *request;
    bool graphviz;
    struct flow flow;
};

#define PRINT(dumper, ...) text_printf((dumper)->arena, (dumper)->text, __VA_ARGS__)

/* The input's own bytes must mean nothing to a terminal or to Graphviz. */
static void print_literally(const struct dumper *dumper, struct span bytes)
{
    for (size_t i = 0; i < bytes.length; i++) {
        unsigned char byte = bytes.data[i] == '\t' ? ' ' : bytes.data[i];
        if (dumper->graphviz && i && i % LONGEST_PIECE == 0)
            PRINT(dumper, "\\l\" + \"");
        if (byte < ' ' || byte > '~')
            PRINT(dumper, dumper->graphviz ? "\\\\x%02x" : "\\x%02x", byte);
        else if (dumper->graphviz && strchr("\"\\&", byte))
            PRINT(dumper, byte == '&' ? "&amp;" : "\\%c", byte);
        else
            text_append(dumper->arena, dumper->text, (struct span){(char *)&byte, 1});
    }
}

static void print_insn(const struct dumper *dumper, uint32_t index)
{
    const struct insn *insn = &dumper->flow.program->insns.items[index];
    struct place place = dumper->reading->locate(dumper->reading, index, POSITION_NONE);
    if (place.size)
        PRINT(dumper, "%#" PRIx64 ": ", place.offset);
    else if (place.index != NO_INDEX || place.line)
        PRINT(dumper, "%u: ", place.index != NO_INDEX ? place.index : place.line);
    if (place.mark_start < place.mark_end && place.mark_end <= place.excerpt.length)
        print_literally(dumper, (struct span){place.excerpt.data + place.mark_start,
                                              place.mark_end - place.mark_start});
    else
        PRINT(dumper, "%s",
              insn->traits & T_PSEUDO ? "(pseudo)" : isa_mnemonic_name(insn->mnemonic));
}

static void print_title(const struct dumper *dumper)
{
    const struct function *function = dumper->flow.function;
    print_literally(dumper, span_of(function->name ? function->name : "(no name)"));
    PRINT(dumper, ", %s, wave%u", target_name(dumper->flow.arena, &function->target),
          function->target.wave);
    if (dumper->flow.program->convention != CONVENTION_LLVM)
        PRINT(dumper, ", convention=%s%s", program_convention(dumper->flow.program)->name,
              dumper->flow.program->convention_guessed ? " (guessed)" : "");
    struct launch launch = launch_or(launch_or(dumper->request->launch, function->launch),
                                     dumper->request->fallback_launch);
    if (launch.workgroup[0])
        PRINT(dumper, ", workgroup=%u,%u,%u", launch.workgroup[0], launch.workgroup[1],
              launch.workgroup[2]);
    if (launch.states_lds)
        PRINT(dumper, ", lds=%u", launch.lds);
}

static void print_heading(struct dumper *dumper, const struct node *node)
{
    static const char *const roots[] = {
        [ROOT_NONE] = "", [ROOT_ENTRY] = ", entry", [ROOT_ORPHAN] = ", orphan"};
    static const char *const exits[] = {
        [EXIT_PLAIN] = "",
        [EXIT_CALL] = ", calls",
        [EXIT_TAIL_CALL] = ", tail call",
        [EXIT_RETURN] = ", returns",
        [EXIT_UNRESOLVED] = ", unresolved",
    };
    uint32_t dominator = flow_dominators(&dumper->flow)->parent[node->origin];
    const struct loops *loops = flow_loops(&dumper->flow);
    uint32_t header = loops->header[node->origin];
    PRINT(dumper, "n%u%s%s%s", node->origin, roots[node->root], exits[node->exit],
          node->divergent ? ", divergent" : "");
    if (dominator < dumper->flow.lane_graph.nodes.count)
        PRINT(dumper, ", idom n%u", dominator);
    if (header != NO_NODE)
        PRINT(dumper, header == node->origin ? ", heads loop n%u" : ", in loop n%u", header);
    if (header == node->origin && loops->outer[header] != NO_NODE)
        PRINT(dumper, " within n%u", loops->outer[header]);
}

/* `pass` is NULL for the lane graph, which alone shows instructions. */
static void print_cluster(struct dumper *dumper, const struct graph *graph, const char *pass)
{
    static const char *const ways[] = {
        [WAY_EITHER] = "", [WAY_TAKEN] = " [label=\"taken\"]", [WAY_NOT_TAKEN] = ""};
    const char *id =
        arena_printf(dumper->flow.arena, "%c%u", pass ? 'p' : 'f', dumper->flow.function->first);
    PRINT(dumper, "  subgraph cluster_%s {\n    label=\"", id);
    print_title(dumper);
    PRINT(dumper, "%s\";\n", pass ? pass : "");
    for (uint32_t at = 0; at < graph->nodes.count; at++) {
        const struct node *node = &graph->nodes.items[at];
        PRINT(dumper, "    %s_%u [label=\"", id, at);
        if (!pass)
            print_heading(dumper, node);
        else if (node->first < node->end)
            PRINT(dumper, "n%u", node->origin);
        for (uint32_t index = node->first; !pass && index < node->end; index++) {
            PRINT(dumper, "\\l\" +\n      \"");
            print_insn(dumper, index);
        }
        PRINT(dumper, "\\l\"];\n");
        for (uint32_t i = 0; i < node->successor_count; i++) {
            uint32_t to = graph_successors(graph, node)[i];
            PRINT(dumper, "    %s_%u -> %s_%u%s;\n", id, at, id, to,
                  ways[way_to(dumper->flow.program, node, &graph->nodes.items[to])]);
        }
        arena_spend(dumper->arena, node->end - node->first + 1);
    }
    PRINT(dumper, "  }\n");
}

static void print_graphs(struct dumper *dumper)
{
    struct flow *flow = &dumper->flow;
    const struct graph *feasible = flow_feasible_graph(flow);
    print_cluster(dumper, &flow->lane_graph, NULL);
    if (feasible->nodes.items != flow->lane_graph.nodes.items)
        print_cluster(dumper, feasible,
                      feasible == &flow->graph ? ": with divergent arms in each order"
                                               : ": the paths that can run");
}

static void print_results(const struct dumper *dumper, const struct reg_state *state,
                          uint32_t index)
{
    const char *separator = "    ; ";
    FOR_EACH_OPERAND(operand, state->program, &state->program->insns.items[index]) {
        for (unsigned reg = operand->first;
             operand->written && reg < operand->first + operand->count; reg++) {
            if (!bits_test(state->known, reg))
                continue;
            struct reg_value kept = regs_slot(state, reg_is_vector(reg) ? reg + KEPT_PART : reg);
            PRINT(dumper, "%s", separator);
            value_print(dumper->arena, dumper->text, reg, regs_slot(state, reg), &kept);
            separator = "; ";
        }
    }
}

static void print_values(struct dumper *dumper)
{
    struct flow *flow = &dumper->flow;
    const struct values *values = flow_values(flow);
    struct value_cursor *cursor = value_cursor_new(flow->arena, values);
    print_title(dumper);
    PRINT(dumper, "\n");
    if (flow->function->kernel)
        kernel_describe(dumper->arena, dumper->text, flow->function->kernel,
                        &flow->function->target);
    FOR_EACH(const struct node, node, &flow->lane_graph.nodes) {
        bool reached = values_reach(values, node);
        PRINT(dumper, "\n");
        print_heading(dumper, node);
        PRINT(dumper, reached ? "\n" : ", never runs\n");
        values_print(values, node, dumper->arena, dumper->text);
        for (uint32_t index = node->first; index < node->end; index++) {
            PRINT(dumper, "  ");
            print_insn(dumper, index);
            if (reached)
                print_results(dumper, value_cursor_seek(cursor, node, index + 1), index);
            if (index + 1 == node->end && values->ends[node->origin].closed_ways)
                PRINT(dumper, "    ; %s taken",
                      values->ends[node->origin].closed_ways >> WAY_TAKEN & 1 ? "never" : "always");
            PRINT(dumper, "\n");
        }
        arena_spend(dumper->arena, node->end - node->first + 1);
    }
    PRINT(dumper, "\n");
}

void report_add_dump(struct report *report, struct arena *scratch, const struct reading *reading,
                     const struct check_request *request)
{
    struct dumper dumper = {&report->arena, &report->dump, reading, request,
                            .graphviz = request->dump == DUMP_GRAPH};
    struct resolved_program resolved = {.program = reading->program};
    uint64_t budget = foreign_budget_of(&reading->program);
    if (dumper.graphviz)
        PRINT(&dumper, "digraph {\n  node [shape=box, fontname=monospace];\n");
    FOR_EACH(const struct function, function, &reading->program.functions) {
        if (function->first == function->end)
            continue;
        dumper.flow = flow_of(scratch, &resolved, function, budget);
        budget -= dumper.flow.foreign_work < budget ? dumper.flow.foreign_work : budget;
        FOR_EACH(const struct flow_problem, problem, &dumper.flow.problems)
            report_add(report, rule_of_problem(problem->kind),
                       reading->locate(reading, problem->insn, POSITION_NONE), problem->message)
                ->function = function->name;
        (dumper.graphviz ? print_graphs : print_values)(&dumper);
        arena_free(scratch);
    }
    if (dumper.graphviz)
        PRINT(&dumper, "}\n");
}
