/* What the memory check knows at a point: the accesses in flight, each listed under every
 * obligation that it has, and a few notes on the caches. A fact holds if it does on some path. */
#ifndef WAVELINT_CHECKS_MEMORY_STATE_H
#define WAVELINT_CHECKS_MEMORY_STATE_H

#include "checks/counters/inflight.h"
#include "checks/memory/requirements.h"

/* Why an operation in flight matters. It is the `first` of the entry's holding, whose `variant`
 * is the enum space that the operation reaches; a write-back counts as global. */
enum obligation {
    OBLIGATION_ACCESS,        /* A release will need it complete. */
    OBLIGATION_FENCED,        /* A release fence needs it complete by the next store. */
    OBLIGATION_SEQ_CST,       /* A seq_cst load will need it complete. */
    OBLIGATION_ATOMIC_READ,   /* An atomic read, with which an acquire fence will pair. */
    OBLIGATION_BEFORE_GLOBAL, /* An acquire needs it complete before any global access... */
    OBLIGATION_BEFORE_LDS,    /* ...and before any LDS access. */
    /* One for each cache step: the write-back itself, or an atomic that the invalidate follows. */
    OBLIGATION_STEP,
    OBLIGATION_COUNT = OBLIGATION_STEP + CACHE_STEP_COUNT,
};
_Static_assert(OBLIGATION_COUNT <= 32, "a set of obligations is 32 bits");

enum note_kind {
    /* Cache steps. */
    NOTE_DIRTY,        /* Write-backs that a store would need, were it released. */
    NOTE_FENCED_DIRTY, /* Those that a release fence needs by the next store. */
    NOTE_UNREFRESHED,  /* Invalidates that an acquire fence here would need. */
    NOTE_UNISSUED,     /* Those of NOTE_UNREFRESHED that were not issued even out of order. */
    NOTE_STALE,        /* Those that an acquire needs before the next load. */
    NOTE_TRIED,        /* Those of NOTE_STALE that were issued too early. */
    NOTE_MISORDERED,   /* Those of NOTE_TRIED that came before an outer cache's. */
    NOTE_STILL_STALE,  /* What NOTE_STALE would be with a wait before the early invalidate. */
    /* The index of that invalidate and its complement. Joins or them, so they share a bit exactly
     * when there are several. */
    NOTE_EARLY,
    NOTE_EARLY_COMPLEMENT,
    /* Flags. */
    NOTE_UNGUARDED, /* An acquire is in flight that has not passed that invalidate. */
    NOTE_RELEASE_FENCE,
    NOTE_ACQUIRE,
    NOTE_COUNT,
};

struct note {
    uint32_t value, origin;
};

struct memory_state {
    const struct analysis *analysis;
    struct visit *visit;
    struct memory_model model;
    struct inflight inflight;
    struct note notes[NOTE_COUNT];
    struct wait early_wait; /* What the early invalidate should have waited for. */
    /* The last such wait that a finding advised. It is no part of the solver's state. */
    uint32_t advised_at;
    struct wait advised_wait;
    VECTOR(struct pending) trial_entries;
};

/* An instruction as the memory model sees it. A call or a return stands for any access. */
struct memory_event {
    uint32_t index;
    const char *noun;
    const struct intent *intent; /* NULL unless it is atomic or a fence. */
    unsigned spaces;             /* SPACE_GLOBAL and SPACE_LDS. */
    bool loads, stores;
};

/* A set of entries. */
struct entry_filter {
    uint32_t obligations; /* As bits. */
    unsigned spaces;
    /* Leaves out LDS accesses: the LDS runs those of one wave in order. */
    bool for_lds_access;
};

static inline uint32_t step_obligations(unsigned steps)
{
    return steps << OBLIGATION_STEP;
}

static inline struct entry_filter with_obligations(uint32_t obligations)
{
    return (struct entry_filter){obligations, SPACE_GLOBAL | SPACE_LDS, false};
}

void state_load(struct memory_state *state, struct visit *visit);
void state_save(const struct memory_state *state);
void state_forget(struct memory_state *state);

/* A copy to try a fix on. It is valid until the next one is made. */
struct memory_state state_trial(struct memory_state *state);

void state_note(struct memory_state *state, enum note_kind kind, uint32_t bits, uint32_t origin);

/* Lists an operation that has just joined `queues` under the obligations. */
void state_hold(struct memory_state *state, uint64_t queues, enum space space, uint32_t obligations,
                uint32_t origin);

/* Gives the selected entries further obligations. */
void state_assign(struct memory_state *state, struct entry_filter filter, uint32_t obligations);

/* What the selected entries need in order to complete. */
struct required_wait {
    bool any;
    struct wait wait;
    /* For each counter in `wait`, the operation that decides its count; NO_INSN for a caller's. */
    uint32_t origins[COUNTER_COUNT];
};

void required_wait_add(struct memory_state *state, struct required_wait *required,
                       struct entry_filter filter);
struct required_wait required_wait_of(struct memory_state *state, struct entry_filter filter);

#endif
