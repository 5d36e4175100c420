#include "protocol/include_search.h"

#include "protocol/json_io.h"

static bool try_folder(const struct include_search *search, struct include_query *query,
                       struct span folder)
{
    bool needs_slash = folder.length && folder.data[folder.length - 1] != '/';
    query->name = arena_printf(query->arena, "%.*s%s%s", (int)folder.length, folder.data,
                               needs_slash ? "/" : "", query->asked);
    const json_t *sent = json_object_get(search->files, query->name);
    query->text = json_span(sent);
    if (sent || (search->open && search->open(search->self, query->name, &query->text)))
        return true;
    arena_spend(query->arena, 100);
    *VECTOR_PUSH(query->arena, query->missing) = query->name;
    return false;
}

bool include_search_resolve(void *self, struct include_query *query)
{
    const struct include_search *search = self;
    if (query->asked[0] == '/')
        return try_folder(search, query, span_of(""));
    const char *slash = query->includer ? strrchr(query->includer, '/') : NULL;
    if (slash && try_folder(search, query,
                            (struct span){query->includer, (size_t)(slash + 1 - query->includer)}))
        return true;
    if (try_folder(search, query, span_of("")))
        return true;
    for (uint32_t i = 0; i < search->folders.count; i++)
        if (try_folder(search, query, span_of(search->folders.items[i])))
            return true;
    return false;
}
