/* JSON files: each input is read as the parameters of `check`, which hold a stream or any other
 * code, and as a settings file. */
#include "project/project.h"
#include "protocol/json_io.h"
#include "protocol/params.h"
#include "tests/fuzz/harness.h"

static void read_as_params(struct arena *arena, struct span bytes)
{
    json_error_t fault;
    json_t *params = json_parse(bytes, NULL, &fault);
    if (!params)
        return;
    struct check_request request;
    const char *error = request_from_json(arena, params, &request);
    if (!error)
        check_and_render(&request);
    else
        REQUIRE(*error);
    json_decref(params);
}

static const char *serve_settings(void *data, struct arena *arena, const char *path,
                                  struct span *bytes)
{
    (void)path;
    *bytes = exact_copy(arena, *(const struct span *)data);
    return NULL;
}

/* Settings that were accepted must make parameters that are, here and in a daemon. */
static void apply_settings(struct arena *arena, const struct file_settings *settings)
{
    struct check_params params = {.text = span_of("s_endpgm")};
    file_settings_apply(arena, settings, &params);
    struct check_request request;
    REQUIRE(!request_from_params(arena, &params, &request));
    json_t *sent = params_to_json(&params);
    REQUIRE(!request_from_json(arena, sent, &request));
    json_decref(sent);
}

static void read_as_settings(struct arena *arena, struct span bytes)
{
    static const char *const paths[] = {NULL, "/p/k.s", "/p/build/a/b/k.gen.s"};
    struct project *project = project_open(arena, (struct settings_source){serve_settings, &bytes},
                                           "/p/" SETTINGS_FILE_NAME);
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        struct file_settings settings = project_settings(project, paths[i]);
        if (settings.fault)
            REQUIRE(settings.fault->message && *settings.fault->message);
        else
            apply_settings(arena, &settings);
    }
}

int fuzz_streams(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct span bytes = {(const char *)data, size};
    read_as_params(&arena, bytes);
    read_as_settings(&arena, bytes);
    arena_free(&arena);
    return 0;
}
