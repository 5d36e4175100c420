/* The whole pipeline behind one call: an input goes in, located diagnostics come out. It is safe
 * to run any number of these at once, in any process: see docs/library.md. */
#ifndef WAVELINT_ENGINE_ENGINE_H
#define WAVELINT_ENGINE_ENGINE_H

#include <jansson.h>

#include "checks/rules.h"
#include "readers/decoder/command.h"
#include "readers/reading.h"

enum {
    DEFAULT_MAX_INSTRUCTIONS = 20 * 1000 * 1000,
    DEFAULT_MAX_SECONDS = 60,
    DEFAULT_MAX_DIAGNOSTICS = 10 * 1000,
    MAX_FALLBACK_TARGETS = 64,
    MAX_INSIGHTS = 20 * 1000,
};

#define NO_TIME_LIMIT UINT32_MAX

/* A field that is 0 stands for its default. */
struct limits {
    uint32_t instructions, seconds, diagnostics;
};

struct limits limits_or_defaults(struct limits limits);

/* Lines of the input itself, from 1 and both included. */
struct line_range {
    uint32_t first, last;
};

/* Findings after which a check goes on as if their fixes were in place. */
struct assumption {
    const struct rule *rule; /* NULL for any. */
    uint32_t site;           /* As diagnostics give it; NO_INSN for any. */
};

typedef VECTOR(struct assumption) assumption_list;

enum dump {
    DUMP_NONE,
    DUMP_GRAPH, /* For Graphviz. */
    DUMP_VALUES,
};

struct check_request {
    const char *name;            /* May be NULL. */
    const struct target *target; /* May be NULL for text, which can name its own. */
    unsigned wave;               /* May be 0. */
    struct span text;            /* Assembly or MIR, unless `stream` is set. */
    bool is_mir;                 /* Even if neither the name nor the text shows it. */
    struct span binary;          /* Machine code in any container, if `data` is set. */
    struct span code;            /* Bare machine words, if `data` is set. */
    struct span mapping;         /* As pages_forget takes it; may be empty. */
    const json_t *stream;        /* An object with `instructions` or `blocks`. */
    struct span intent;          /* MIR from before the memory legalizer, if `data` is set. */
    const char *intent_name;     /* May be NULL. */
    const char *const *enable;   /* Opt-in rules to run, up to a NULL; may be NULL. */
    rule_choices severities;
    bool strict;
    const assumption_list *assume;          /* NULL for every finding that is not accepted. */
    VECTOR(struct target) fallback_targets; /* An input that has no other is checked for each. */
    unsigned fallback_wave;                 /* May be 0. */
    struct launch launch, fallback_launch;  /* Before and after what the input states. */
    enum convention_id convention, fallback_convention; /* Likewise. */
    struct includes includes;
    defsym_list defsyms;
    struct line_range insight_lines; /* Where to say what is in flight; {0} for nowhere. */
    bool skips_races;      /* For a quick first answer; see the report's `skipped_races`. */
    bool skips_confirming; /* For a caller that does not show confirmations. */
    bool wants_listing;    /* In each finding. */
    bool only_reads;       /* Run no check: the point is what `includes` is asked for. */
    enum dump dump;        /* Run no check, but fill in the report's `dump`. */
    struct limits limits;
    const atomic_bool *cancelled; /* May be NULL. */
    struct decoder *decoder;      /* The thread's own, until report_free; may be NULL. */
    const struct decoder_command
        *decoder_command; /* For a decoder of the check's own, without one. */
};

struct related_place {
    struct place place;
    const char *message;
};

struct listed_insn {
    struct place place;
    uint32_t gap;  /* How many instructions before it are left out. */
    uint32_t mark; /* 0 for the finding's own, n for its nth related one; otherwise NO_INDEX. */
};

/* Strings that came from the input may hold any bytes. */
struct diagnostic {
    const struct rule *rule;
    enum severity severity;
    const char *message;
    struct place place;
    const char *label;    /* For under the excerpt; may be NULL. */
    const char *function; /* May be NULL. */
    const char *member;   /* Of the archive that holds the code; may be NULL. */
    uint32_t bundle;      /* The offload bundle that holds the code, from 1; or 0. */
    VECTOR(struct related_place) related;
    VECTOR(const char *) notes;
    const struct witness *witness;           /* Of a race; otherwise NULL. */
    const struct place *moments[2];          /* One for each moment of its timelines. */
    const struct confirmation *confirmation; /* As in a finding, like `margin`. */
    uint32_t margin;
    const char *pattern; /* The opcodes of cause and use; NULL unless it is a finding in code. */
    uint64_t cause_id;   /* With `pattern`: what the findings of one cause share. */
    uint64_t code_id;    /* Equal for one instruction in copies of a function; may be 0. */
    VECTOR(struct listed_insn) listing;
    const char *llvm_fault; /* What llc does wrong, if this is one of its known faults. */
    const char *fix;        /* May be NULL. */
    VECTOR(struct edit) edits;
    uint32_t barrier_edits; /* How many of them, the first, are waits before barriers. */
    const char *declined;   /* Why the fix has no edits; may be NULL. */
    uint32_t insn, cause;   /* Of a finding: its instruction and its first related one. */
    VECTOR(uint32_t) sites; /* With `assume`: `insn`, and that of each diagnostic merged into it. */
    VECTOR(const char *) targets; /* Those it holds for, if several were checked. */
};

/* An operation that may be unfinished. */
struct flight {
    struct place place; /* Of no use for `from_caller`. */
    bool from_caller;
    const char *counter;   /* `vmcnt` */
    const char *registers; /* What it will write or has yet to read; may be NULL. */
    unsigned count;        /* The weakest wait on `counter` that retires it. */
};

typedef VECTOR(struct flight) flight_list;

/* What is in flight when one instruction executes, over all paths to it, oldest first. */
struct insight {
    struct place
        place; /* In a macro or an included file, the line of the input that leads there. */
    bool is_wait;
    flight_list retired; /* By this instruction's wait. */
    flight_list pending; /* After that. */
};

struct report {
    VECTOR(struct diagnostic)
    diagnostics;                     /* In program order, `input/` ones first, target by target. */
    VECTOR(struct insight) insights; /* In program order; for the first target. */
    const char *target; /* The first that a text or a stream was checked for; may be NULL. */
    text_buffer dump;   /* For the first target too. */
    bool complete;
    uint32_t instructions;
    struct lds_coverage lds_accesses;
    bool skipped_races;        /* A check without `skips_races` may find more. */
    uint32_t dropped_warnings; /* Past the limit of diagnostics. */
    name_list missing_files;   /* Names under which an included file was sought in vain. */
    enum stop stop;            /* Unless STOP_NONE, one `input/limit` diagnostic is all there is. */
    struct arena arena;
    VECTOR(struct arena) other_arenas; /* Of the targets after the first. */
    struct decoder *decoder;           /* Excerpts may lie in its cache. */
    bool owns_decoder;
    struct diagnostic stop_diagnostic; /* Here, since there may be no memory for it. */
    char stop_message[64];
};

/* The report borrows from the request's inputs, and must not be moved. */
void engine_check(const struct check_request *request, struct report *report);
void report_free(struct report *report);

/* Frees what the report holds, and leaves it saying only that work was abandoned. */
void report_stop(struct report *report, const struct check_request *request, enum stop stop);

#endif
