#include "lsp/transport/outbox.h"

#include "protocol/json_io.h"

static void post(struct outbox *outbox, json_t *message)
{
    json_object_set_new(message, "jsonrpc", json_string("2.0"));
    outbox->send(outbox->data, message);
    json_decref(message);
}

void send_result(struct outbox *outbox, const json_t *id, json_t *result)
{
    post(outbox, json_pack("{s:O,s:o}", "id", id, "result", result));
}

void send_error(struct outbox *outbox, const json_t *id, int code, const char *message)
{
    json_t *data = code == LSP_SERVER_CANCELLED ? json_pack("{s:b}", "retriggerRequest", 1) : NULL;
    post(outbox, json_pack("{s:O?,s:{s:i,s:o,s:o*}}", "id", id, "error", "code", code, "message",
                           json_text_of(message), "data", data));
}

void send_notification(struct outbox *outbox, const char *method, json_t *params)
{
    post(outbox, json_pack("{s:s,s:o}", "method", method, "params", params));
}

void send_request(struct outbox *outbox, const char *method, json_t *params)
{
    post(outbox, json_pack("{s:I,s:s,s:o*}", "id", ++outbox->requests_sent, "method", method,
                           "params", params));
}

void send_complaint(struct outbox *outbox, const char *message)
{
    enum {
        MESSAGE_ERROR = 1
    };
    send_notification(
        outbox, "window/showMessage",
        json_pack("{s:i,s:o}", "type", MESSAGE_ERROR, "message", json_text_of(message)));
}
