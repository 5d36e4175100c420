#include "cli/output/likeness.h"

#include "base/name_table.h"
#include "protocol/json_io.h"

/* Shorter forms that a compiler picks when the registers allow, and the opcodes they stand for. */
static const char *const short_forms[][2] = {
    {"v_dual_", "v_"},     {"v_fmac_", "v_fma_"},  {"v_fmaak_", "v_fma_"},  {"v_fmamk_", "v_fma_"},
    {"v_mac_", "v_mad_"},  {"v_madak_", "v_mad_"}, {"v_madmk_", "v_mad_"},  {"s_addk_", "s_add_"},
    {"s_mulk_", "s_mul_"}, {"s_cmpk_", "s_cmp_"},  {"s_movk_i", "s_mov_b"},
};

const char *likeness_of(struct arena *arena, const json_t *diagnostic)
{
    const char *pattern = json_member_text(diagnostic, "pattern");
    for (size_t i = 0; i < COUNT_OF(short_forms); i++)
        for (const char *at; (at = strstr(pattern, short_forms[i][0]));)
            pattern = arena_printf(arena, "%.*s%s%s", (int)(at - pattern), pattern,
                                   short_forms[i][1], at + strlen(short_forms[i][0]));
    return arena_printf(arena, "%s %s %s\n%s", json_member_text(diagnostic, "rule"),
                        json_member_text(diagnostic, "severity"), pattern,
                        json_member_text(diagnostic, "function"));
}

/* 0 where places cannot be ordered: in a macro, or without one. */
static json_int_t position_of(const json_t *place)
{
    const json_t *number = json_object_get(place, "offset");
    number = number ? number : json_object_get(place, "index");
    number = number ? number : json_object_get(place, "line");
    return number && !json_object_get(place, "expansions") ? json_integer_value(number) + 1 : 0;
}

static json_int_t cause_position(const json_t *diagnostic)
{
    return position_of(json_array_get(json_object_get(diagnostic, "related"), 0));
}

/* Whether the later one's load was in flight at the earlier, perhaps from a loop's last trip. */
static bool shares_wait(const json_t *earlier, const json_t *later)
{
    json_int_t first = position_of(earlier), second = position_of(later),
               load = cause_position(later);
    if (strncmp(json_member_text(later, "rule"), "wait/", strlen("wait/")) != 0 || !first ||
        !load || second <= first)
        return false;
    return load < first || (load > second && cause_position(earlier) > second);
}

const uint32_t *find_leaders(struct arena *arena, const json_t *diagnostics)
{
    uint32_t *leaders = ARENA_NEW(arena, uint32_t, json_array_size(diagnostics) + 1);
    struct name_table latest = {0}; /* Leaders, plus 1. */
    for (uint32_t i = 0; i < json_array_size(diagnostics); i++) {
        const json_t *diagnostic = json_array_get(diagnostics, i);
        uint32_t *leader =
            name_table_get(arena, &latest, span_of(likeness_of(arena, diagnostic)), sizeof *leader);
        if (!*leader || json_object_get(diagnostic, "targets") ||
            !shares_wait(json_array_get(diagnostics, *leader - 1), diagnostic))
            *leader = i + 1;
        leaders[i] = *leader - 1;
    }
    return leaders;
}
