/* What a check reports. A finding speaks of instructions; the engine gives it places. */
#ifndef WAVELINT_MODEL_FINDING_H
#define WAVELINT_MODEL_FINDING_H

#include "model/insn.h"
#include "model/witness.h"

enum severity {
    SEVERITY_ERROR,
    SEVERITY_WARNING,
    SEVERITY_NOTE,
};

/* The one record of a rule, behind `explain`, `rules` and the documentation. */
struct rule {
    const char *id;
    enum severity severity;
    bool opt_in;
    unsigned families;
    /* Who demands it and who shows it to be needless. If set, the rule is like an opt-in one, but a
     * strict check runs it too. */
    const char *disputed;
    const char *summary;     /* One line without a full stop: the fault. */
    const char *explanation; /* What goes wrong and what cures it. */
    const char *source;      /* Where the fact comes from. */
    /* Two programs in one. A line that starts with `-` belongs to the faulty one alone, with `+`
     * to the fixed one. `example_target` is what follows `target=` in their first comment. */
    const char *example_target, *example;
};

/* An instruction, or one operand of it, with a few words to print under it. */
struct mention {
    uint32_t insn;
    uint8_t position; /* operand.position */
    const char *label;
};

enum fix_action {
    FIX_INSERT,       /* `text` goes before the instruction, after any label. */
    FIX_INSERT_AFTER, /* `text` goes after it. */
    FIX_REPLACE,      /* `text` takes its place. */
    FIX_MODIFIER,     /* It gains the modifiers in `text`; `name:value` replaces that name's. */
};

struct fix_step {
    enum fix_action action;
    uint32_t insn;
    const char *text; /* Instructions are separated by newlines, with none at the end. */
};

/* A conditional branch on the way to a finding. */
struct branch_outcome {
    uint32_t insn;
    bool taken;
};

struct finding {
    const struct rule *rule;
    enum severity severity;
    const char *message; /* Stands on its own; code is in backquotes. */
    struct mention at;
    VECTOR(struct mention) related;
    VECTOR(const char *) notes;
    VECTOR(struct branch_outcome)
    path;            /* Latest first; empty if the finding holds whatever the path. */
    uint32_t node;   /* In the graph that was being checked. */
    bool accepted;   /* The user means to leave it, so its fix was not assumed. */
    bool withdrawn;  /* A later check has shown it to be wrong. */
    bool waived;     /* It will not be shown as an error, whatever `severity` says. */
    const char *fix; /* `insert s_waitcnt vmcnt(1)`; NULL when there is no advice. */
    VECTOR(struct fix_step) fix_steps;
    VECTOR(struct fix_step) other_fixes; /* Each would do alone; the best comes first. */
    const struct wait *wait;             /* What the fix waits for just before `at`; may be NULL. */
    VECTOR(struct finding) barrier_fixes;    /* Further parts of the fix, each at a barrier. */
    const char *disputed;                    /* Why only a strict check gives it; NULL for most. */
    const char *declined;                    /* Why no edit may be made; NULL for most. */
    const struct witness *witness;           /* Of a race; otherwise NULL. */
    const struct confirmation *confirmation; /* Of a confirmed error; otherwise NULL. */
    uint32_t margin;       /* The fewest cycles from a cause to it; 0 where time plays no part. */
    uint32_t other_causes; /* How many related places after the first are causes too. */
    /* Where several contexts show one fault, the finding whose fix demands most is kept. */
    uint32_t demand;
    uint32_t previous; /* While checking: the last finding before it at its instruction, plus 1. */
};

#endif
