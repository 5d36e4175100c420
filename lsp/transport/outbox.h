/* Messages to the client. Each function takes over the JSON that it is given, except an id. */
#ifndef WAVELINT_LSP_TRANSPORT_OUTBOX_H
#define WAVELINT_LSP_TRANSPORT_OUTBOX_H

#include "protocol/rpc.h"

enum lsp_code {
    LSP_NOT_INITIALIZED = -32002,
    LSP_REQUEST_CANCELLED = -32800,
    LSP_CONTENT_MODIFIED = -32801,
    LSP_SERVER_CANCELLED = -32802, /* The client asks again. */
};

struct outbox {
    void (*send)(void *data, const json_t *message);
    void *data;
    json_int_t requests_sent;
};

void send_result(struct outbox *outbox, const json_t *id, json_t *result);
void send_error(struct outbox *outbox, const json_t *id, int code, const char *message);
void send_notification(struct outbox *outbox, const char *method, json_t *params);

/* None of the server's requests has an answer that matters. `params` may be NULL. */
void send_request(struct outbox *outbox, const char *method, json_t *params);

/* Tells the user of something that has no request to fail. */
void send_complaint(struct outbox *outbox, const char *message);

#endif
