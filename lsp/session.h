/* The protocol: its life cycle, and what each method does. It neither reads nor writes. */
#ifndef WAVELINT_LSP_SESSION_H
#define WAVELINT_LSP_SESSION_H

#include "lsp/documents/workspace.h"

enum {
    TICK_MS = 500
};

enum phase {
    PHASE_NEW,
    PHASE_RUNNING,
    PHASE_SHUT_DOWN,
};

struct session {
    struct arena arena;
    struct outbox outbox;
    struct client client;
    struct workspace workspace;
    enum phase phase;
    json_t *shutdown_id; /* Answered when the work in hand is done. */
    unsigned frozen_ticks;
    int editor; /* Its process id, or 0. */
    bool ended;
};

/* The host gives the outbox's and the workspace's callbacks afterwards. */
void session_init(struct session *session, struct pool *pool);
void session_free(struct session *session);

void session_receive(struct session *session, const json_t *message);

/* Call it every TICK_MS. */
void session_tick(struct session *session);

/* No more messages will come. The work in hand is finished if `gently`, for a short while. */
void session_end(struct session *session, bool gently);

/* Call it after any of the above and after each task. Returns whether a message may be given. */
bool session_advance(struct session *session);

#endif
