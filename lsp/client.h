/* What the client can do, and what the server offers it in return. */
#ifndef WAVELINT_LSP_CLIENT_H
#define WAVELINT_LSP_CLIENT_H

#include "lsp/documents/text.h"

#define FIX_ALL_KIND "source.fixAll.wavelint"

struct client {
    enum encoding encoding;
    bool pulls_diagnostics, related_information, rule_links;
    bool action_literals, versioned_edits;
    bool markdown, refreshes_hints, watches_files;
    const char *rule_pages; /* The URI of their folder; may be NULL. */
};

/* Whether saved source is compiled. That runs a project's commands, so no file can turn it on. */
struct compiling {
    bool on_save;
    const char *build; /* An absolute database or its folder; NULL for the nearest to each file. */
};

struct client client_read(const json_t *capabilities);

/* The result of `initialize`. */
json_t *client_offer(const struct client *client);

#endif
