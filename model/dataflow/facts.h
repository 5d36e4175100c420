/* Sorted facts: the domain in which the checks are solved.
 *
 * A state is a set of facts. Each check gives facts their meaning and says how a node changes
 * them; how they join where paths meet is fixed here, by the top bits of the key. Entry states
 * only ever move one way in a finite order, so solving ends whatever a check does. */
#ifndef WAVELINT_MODEL_DATAFLOW_FACTS_H
#define WAVELINT_MODEL_DATAFLOW_FACTS_H

#include "model/dataflow/solver.h"

/* Holds if it does on some path; each byte of value is the least. */
#define FACT_LEAST (0U << 30)
#define FACT_ANY (1U << 30)    /* Holds if it does on some path; values are or-ed. */
#define FACT_AGREED (2U << 30) /* Holds if it does on every path, with one value. */
#define FACT_KIND (3U << 30)

struct fact {
    uint32_t key;
    uint32_t value;
    uint32_t origin; /* The instruction to blame. */
};

struct facts {
    struct fact *items;
    uint32_t count, capacity;
};

struct visit {
    struct arena *arena;
    const struct node *node;
    struct facts entry; /* Sorted by key. */
    struct facts exit;  /* Starts empty. Any order will do; facts with one key are joined. */
    bool reporting;
    bool found_fault;
};

struct dataflow {
    /* Adds the facts that hold at a root to visit->exit. May be NULL. */
    void (*start)(void *self, struct visit *visit);
    /* Runs the node. At a fault it sets found_fault, and reports only if `reporting` is set. */
    void (*run)(void *self, struct visit *visit);
    void *self;
};

static inline void visit_keep(struct visit *visit, uint32_t key, uint32_t value, uint32_t origin)
{
    *VECTOR_PUSH(visit->arena, &visit->exit) = (struct fact){key, value, origin};
}

/* NULL when the fact does not hold. */
const struct fact *facts_find(const struct facts *facts, uint32_t key);

/* Solves to a fixpoint, then runs once more, reporting, each node whose last run found a fault.
 * Returns the entry state of each node. */
const struct facts *solve(struct arena *arena, const struct graph *graph,
                          const struct dataflow *dataflow);

/* Without the reporting runs. */
const struct facts *solve_quietly(struct arena *arena, const struct graph *graph,
                                  const struct dataflow *dataflow);

/* Only until the first fault. */
void solve_to_fault(struct arena *arena, const struct graph *graph,
                    const struct dataflow *dataflow);

/* Its states are struct facts. `print` needs no `self`. */
extern const struct domain facts_domain;

/* Runs part of a node outside the solver. The visit's exit can be the entry of another run. */
struct visit run_part(struct arena *arena, const struct dataflow *dataflow, const struct node *node,
                      struct facts entry, uint32_t first, uint32_t end);

#endif
