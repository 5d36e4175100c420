#include "lsp/answers/rule_links.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "checks/rules.h"
#include "lsp/documents/uri.h"
#include "project/rule_page.h"

static char *make_folder(struct arena *arena)
{
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (!cache || *cache != '/')
        cache = home && *home == '/' ? arena_printf(arena, "%s/.cache", home) : NULL;
    if (!cache)
        return NULL;
    char *folder = arena_printf(arena, "%s/wavelint/" WAVELINT_VERSION "/rules/", cache);
    for (char *slash = folder; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(folder, S_IRWXU); /* A failure shows when the pages are written. */
        *slash = '/';
    }
    return folder;
}

/* By renaming, since another editor may be showing the page. */
static bool write_page(struct arena *arena, const char *folder, const char *family)
{
    const char *path = arena_printf(arena, "%s%s.md", folder, family);
    const char *temporary = arena_printf(arena, "%s.%d", path, getpid());
    FILE *page = fopen(temporary, "we");
    if (!page)
        return false;
    print_rule_page(arena, page, family);
    bool whole = !ferror(page);
    if (!fclose(page) && whole && !rename(temporary, path))
        return true;
    unlink(temporary);
    return false;
}

static const char *family_of(struct arena *arena, const struct rule *rule)
{
    return arena_string(arena, (struct span){rule->id, strcspn(rule->id, "/")});
}

const char *rule_pages_write(struct arena *arena)
{
    const char *folder = make_folder(arena), *written = "";
    if (!folder)
        return NULL;
    for (size_t i = 0; rule_at(i); i++) {
        const char *family = family_of(arena, rule_at(i));
        if (strcmp(family, written) != 0 && !write_page(arena, folder, family))
            return NULL;
        written = family;
    }
    return uri_of_path(arena, folder);
}

const char *rule_link(struct arena *arena, const char *pages, const struct rule *rule)
{
    const char *family = family_of(arena, rule);
    return arena_printf(arena, "%s%s.md#%s", pages, family, rule->id + strlen(family) + 1);
}
