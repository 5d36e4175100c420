#include "model/dataflow/liveness.h"

void liveness_solve(struct arena *arena, const struct graph *graph, struct liveness *problem)
{
    uint32_t count = graph->nodes.count;
    size_t words = problem->words;
    struct graph reversed = graph_reversed(arena, graph);
    uint64_t *current = ARENA_NEW(arena, uint64_t, WORDS_FOR(count));
    uint64_t *live = ARENA_NEW(arena, uint64_t, words + 1);
    problem->at_ends = arena_alloc(arena, count, words * sizeof *live);
    problem->converged = false;
    for (unsigned pass = 0; pass < problem->max_passes && !problem->converged; pass++) {
        problem->converged = true;
        for (uint32_t at = count; at-- > 0;) {
            const struct node *node = &graph->nodes.items[at], *back = &reversed.nodes.items[at];
            if (bits_test(current, at))
                continue;
            bits_set(current, at);
            memcpy(live, problem->at_ends + at * words, words * sizeof *live);
            problem->run_back(problem->self, node, live);
            for (uint32_t i = 0; i < back->successor_count; i++) {
                uint32_t earlier = graph_successors(&reversed, back)[i];
                uint64_t *end = problem->at_ends + earlier * words, added = 0;
                for (size_t word = 0; word < words; word++) {
                    added |= live[word] & ~end[word];
                    end[word] |= live[word];
                }
                if (added)
                    bits_clear(current, earlier);
                problem->converged &= !added || earlier < at;
            }
            arena_spend(arena, node->end - node->first + 1);
        }
    }
}
