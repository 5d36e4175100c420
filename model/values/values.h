/* The value analysis: what registers hold at the entry of each node, on all paths. */
#ifndef WAVELINT_MODEL_VALUES_VALUES_H
#define WAVELINT_MODEL_VALUES_VALUES_H

#include "model/values/reg_state.h"

/* What the analysis found at a node's end. */
struct node_end {
    struct condition scc;
    uint32_t narrowed_by;
    uint8_t closed_ways; /* A bit for each enum way that no wave takes. */
};

struct values {
    const struct program *program;
    const struct target *target;
    struct graph graph;
    uint64_t **slices; /* As control_slice_of gives them, or NULL. */
    struct stored_state *entries;
    struct node_end *ends;
    bool by_number; /* The graph's nodes are copies, so a node's origin is not its place here. */
};

enum values_scope {
    VALUES_ALL,
    VALUES_SLICED,   /* Only those that checks use: see slice.h. */
    VALUES_BRANCHES, /* Of those, only what scalar branches need. */
    /* For a program whose operands are not resolved yet. It follows no vector register and closes
     * no way, so that every node gets its modes. */
    VALUES_SCALAR,
};

/* Past a budget that is linear in the graph's size, only modes and EXEC are still followed. */
struct values values_of(struct arena *arena, const struct program *program,
                        const struct target *target, const struct graph *graph,
                        enum values_scope scope);

/* Sets the state to that at a node's entry, from where regs_step leads through the node. The node
 * may be a copy of one of the lane graph. Nothing is known of one that no wave reaches. */
void values_load(const struct values *values, const struct node *node, struct reg_state *state);

bool values_reach(const struct values *values, const struct node *node);

/* Gives the state before any instruction. Going forward within a node costs only the way there. */
struct value_cursor {
    const struct values *values;
    struct reg_state *state;
    uint32_t node, index;
};

struct value_cursor *value_cursor_new(struct arena *arena, const struct values *values);
const struct reg_state *value_cursor_seek(struct value_cursor *cursor, const struct node *node,
                                          uint32_t index);

/* Appends a line for each register of which something is known at the node's entry. */
void values_print(const struct values *values, const struct node *node, struct arena *arena,
                  text_buffer *text);

/* print.c. `v1 = s4 + 16 in [16, 79]`; a written part is followed by the kept, which may be NULL.
 */
void value_print(struct arena *arena, text_buffer *text, unsigned slot, struct reg_value value,
                 const struct reg_value *kept);

#endif
