#include "lsp/client.h"

#include "protocol/json_io.h"

static const char *const encoding_names[] = {
    [ENCODING_UTF16] = "utf-16", [ENCODING_UTF8] = "utf-8", [ENCODING_UTF32] = "utf-32"};

static bool has(const json_t *capabilities, const char *path)
{
    return json_is_true(json_at_path(capabilities, path));
}

static enum encoding preferred_encoding(const json_t *offered)
{
    for (size_t i = 0; i < json_array_size(offered); i++)
        for (size_t known = 0; known < COUNT_OF(encoding_names); known++)
            if (span_is(json_span(json_array_get(offered, i)), encoding_names[known]))
                return (enum encoding)known;
    return ENCODING_UTF16;
}

struct client client_read(const json_t *capabilities)
{
    const json_t *document = json_at_path(capabilities, "textDocument");
    const json_t *workspace = json_at_path(capabilities, "workspace");
    const json_t *formats = json_at_path(document, "hover.contentFormat");
    return (struct client){
        .encoding = preferred_encoding(json_at_path(capabilities, "general.positionEncodings")),
        /* One that cannot be told to pull again would miss a change to an included file. */
        .pulls_diagnostics = json_is_object(json_at_path(document, "diagnostic")) &&
                             (has(workspace, "diagnostics.refreshSupport") ||
                              has(workspace, "diagnostic.refreshSupport")),
        .related_information = has(document, "publishDiagnostics.relatedInformation") ||
                               has(document, "diagnostic.relatedInformation"),
        .rule_links = has(document, "publishDiagnostics.codeDescriptionSupport") ||
                      has(document, "diagnostic.codeDescriptionSupport"),
        .action_literals =
            json_is_object(json_at_path(document, "codeAction.codeActionLiteralSupport")),
        .versioned_edits = has(workspace, "workspaceEdit.documentChanges"),
        .markdown = span_is(json_span(json_array_get(formats, 0)), "markdown"),
        .refreshes_hints = has(workspace, "inlayHint.refreshSupport"),
        .watches_files = has(workspace, "didChangeWatchedFiles.dynamicRegistration"),
    };
}

json_t *client_offer(const struct client *client)
{
    enum {
        SYNC_INCREMENTAL = 2
    };
    json_t *offer =
        json_pack("{s:s,s:{s:b,s:i,s:b},s:b,s:b}", "positionEncoding",
                  encoding_names[client->encoding], "textDocumentSync", "openClose", true, "change",
                  SYNC_INCREMENTAL, "save", true, "hoverProvider", true, "inlayHintProvider", true);
    if (client->action_literals)
        json_object_set_new(offer, "codeActionProvider",
                            json_pack("{s:[s,s]}", "codeActionKinds", "quickfix", FIX_ALL_KIND));
    if (client->pulls_diagnostics)
        json_object_set_new(offer, "diagnosticProvider",
                            json_pack("{s:s,s:b,s:b}", "identifier", "wavelint",
                                      "interFileDependencies", true, "workspaceDiagnostics",
                                      false));
    return json_pack("{s:o,s:{s:s,s:s}}", "capabilities", offer, "serverInfo", "name", "wavelint",
                     "version", WAVELINT_VERSION);
}
