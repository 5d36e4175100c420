/* Plays an editor to a real `wavelint lsp`, over pipes. In JSON text, ' stands for ". Files are
 * named within the scratch folder, and JSON values last as long as the test. */
#ifndef WAVELINT_TESTS_SUPPORT_CLIENTS_EDITOR_H
#define WAVELINT_TESTS_SUPPORT_CLIENTS_EDITOR_H

#include "tests/support/clients/peer.h"

#define FULL_CAPABILITIES                                                                          \
    "{'textDocument':{'publishDiagnostics':{'relatedInformation':true,"                            \
    "'codeDescriptionSupport':true},'codeAction':{'codeActionLiteralSupport':{}}}}"

/* A kernel whose third line reads `v1` too early. */
#define EDITOR_TARGET "; wavelint: target=gfx900:xnack-\n"
#define EDITOR_LOAD "global_load_dword v1, v[2:3], off\n"
#define EDITOR_USE "v_mov_b32 v0, v1\n"
#define EDITOR_FAULTY EDITOR_TARGET EDITOR_LOAD EDITOR_USE "s_endpgm\n"

struct editor {
    pid_t pid;
    FILE *to, *from;
    json_t *offer;  /* The server's capabilities. */
    json_t *unread; /* Messages that came while another was awaited. */
    int last_id, version;
};

/* Only starts the process. */
struct editor editor_launch(void);
struct editor editor_start(const char *capabilities);
struct editor editor_start_with(const char *option, const char *capabilities);

/* Sends `shutdown` and `exit`, and expects status 0. */
void editor_stop(struct editor *editor);

/* Returns the exit status. */
int editor_wait(struct editor *editor);

const char *with_header(const char *json);
void editor_send(struct editor *editor, const char *json);
void editor_notify(struct editor *editor, const char *method, const char *params);

/* The first message in which the JSON `value` stands at `path`. */
json_t *editor_await(struct editor *editor, const char *path, const char *value);

/* These return the whole reply. `more` is further members of the parameters, each after a comma. */
json_t *editor_request(struct editor *editor, const char *method, const char *params);
json_t *editor_ask(struct editor *editor, const char *method, const char *file, const char *more);

const char *editor_uri(const char *file);
const char *range_json(int line, int character, int end_line, int end_character);
void editor_open(struct editor *editor, const char *file, const char *text);
void editor_close(struct editor *editor, const char *file);
void editor_edit(struct editor *editor, const char *file, const char *range, const char *text);

/* Applies the edits that a code action has for the file. */
void editor_apply(struct editor *editor, const char *file, json_t *action);

/* Waits until the file's published diagnostics are `summary`, such as `2 wait/read-before-load`
 * with lines from 0 and `, ` between, and returns them. */
json_t *editor_expect(struct editor *editor, const char *file, const char *summary);

#endif
