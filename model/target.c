#include "model/target.h"

#include <ctype.h>
#include <limits.h>

#include "base/bits.h"

enum {
    MAX_ID = 127,
};

/* The product names that LLVM takes for processors (AMDGPUUsage, "Processors"). */
static const struct {
    const char *name, *processor;
} old_names[] = {
    {"tahiti", "gfx600"},    {"pitcairn", "gfx601"}, {"verde", "gfx601"},
    {"hainan", "gfx602"},    {"oland", "gfx602"},    {"kaveri", "gfx700"},
    {"hawaii", "gfx701"},    {"kabini", "gfx703"},   {"mullins", "gfx703"},
    {"bonaire", "gfx704"},   {"carrizo", "gfx801"},  {"iceland", "gfx802"},
    {"tonga", "gfx802"},     {"fiji", "gfx803"},     {"polaris10", "gfx803"},
    {"polaris11", "gfx803"}, {"tongapro", "gfx805"}, {"stoney", "gfx810"},
};

/* Wider sets come before their parts. */
static const struct {
    unsigned families;
    const char *name;
} family_names[] = {
    {GFX6, "gfx6"},      {GFX7, "gfx7"},      {GFX8, "gfx8"},      {GFX9, "gfx9"},
    {GFX900, "gfx900"},  {GFX908, "gfx908"},  {GFX90A, "gfx90a"},  {GFX942, "gfx942"},
    {GFX950, "gfx950"},  {GFX10, "gfx10"},    {GFX101, "gfx101x"}, {GFX103, "gfx103x"},
    {GFX11, "gfx11"},    {GFX110, "gfx110x"}, {GFX115, "gfx115x"}, {GFX12, "gfx12"},
    {GFX120, "gfx120x"}, {GFX125, "gfx125x"},
};

static const struct processor *find_processor(struct span name)
{
    for (size_t i = 0; i < COUNT_OF(old_names); i++)
        if (span_is(name, old_names[i].name))
            name = span_of(old_names[i].processor);
    for (unsigned i = 0; i < processor_count; i++)
        if (span_is(name, processors[i].name))
            return &processors[i];
    return NULL;
}

static unsigned edit_distance(struct span typed, const char *name)
{
    unsigned row[MAX_ID + 1];
    for (unsigned i = 0; i <= typed.length; i++)
        row[i] = i;
    for (; *name; name++) {
        unsigned diagonal = row[0]++;
        for (size_t i = 1; i <= typed.length; i++) {
            unsigned replaced = diagonal + (typed.data[i - 1] != *name);
            diagonal = row[i];
            row[i] = min_unsigned(replaced, min_unsigned(row[i], row[i - 1]) + 1);
        }
    }
    return row[typed.length];
}

/* NULL when nothing is close. Among equals the longest common start wins: it tells the family. */
static const char *nearest_name(struct span typed)
{
    const char *nearest = NULL;
    unsigned best = UINT_MAX;
    for (size_t i = 0; i < processor_count + COUNT_OF(old_names); i++) {
        const char *name =
            i < processor_count ? processors[i].name : old_names[i - processor_count].name;
        unsigned common = 0, distance = edit_distance(typed, name);
        while (common < typed.length && typed.data[common] == name[common])
            common++;
        unsigned score = (distance + 1) * MAX_ID - common;
        if (distance <= 3 && distance * 2 <= strlen(name) && score < best) {
            best = score;
            nearest = name;
        }
    }
    return nearest;
}

static bool take_digits(const char **text, size_t least, size_t most)
{
    size_t count = strspn(*text, "0123456789");
    *text += count;
    return count >= least && count <= most;
}

/* Whether a processor could have that name: gfx1170, gfx90d, gfx1250-strict or gfx11-7-generic. */
static bool is_well_formed(const char *name)
{
    if (strncmp(name, "gfx", 3) != 0)
        return false;
    const char *version = name + 3, *rest = version;
    if (take_digits(&rest, 1, 2) && *rest == '-') {
        const char *after_minor = rest + 1;
        return !strcmp(take_digits(&after_minor, 1, 1) ? after_minor : rest, "-generic");
    }
    size_t length = strspn(version, "0123456789abcdef");
    return (length == 4 || (length == 3 && *version >= '6')) && rest + 1 >= version + length &&
           (!version[length] || !strcmp(version + length, "-strict"));
}

const char *unknown_processor(struct arena *arena, const char *description)
{
    return arena_printf(arena,
                        "this version of wavelint does not know the processor %s; `wavelint "
                        "targets` lists those that it knows",
                        description);
}

/* A processor that is like a known one in name may obey other rules, so that is not suggested. */
static const char *refuse_processor(struct arena *arena, struct span name)
{
    const char *typed = arena_string(arena, name), *nearest = nearest_name(name);
    if (span_is(name, "gfx940") || span_is(name, "gfx941"))
        return arena_printf(arena, "target `%s` no longer exists in LLVM; use `gfx942`", typed);
    /* gfx9422 is a slip of the finger, not generation 94. */
    bool slip = nearest && name.length > strlen(nearest) && isdigit((unsigned char)nearest[3]) &&
                nearest[3] >= '6' && edit_distance(name, nearest) == 1;
    if (is_well_formed(typed) && !slip)
        return unknown_processor(arena, arena_printf(arena, "`%s`", typed));
    if (nearest)
        return arena_printf(arena, "unknown target `%s`; did you mean `%s`?", typed, nearest);
    return arena_printf(arena, "unknown target `%s`; `wavelint targets` lists the known ones",
                        typed);
}

/* After release 22, LLVM's triples may name the processor: `amdgpu9.42` is gfx942, and `amdgpu9.4`
 * is gfx9-4-generic. These do not follow that pattern (Triple.cpp, parseSubArch). */
static const struct {
    const char *version, *processor;
} irregular_versions[] = {
    {"9.5", "gfx9-4-generic"},
    {"10", "gfx10-1-generic"},
    {"12.5s", "gfx1250-strict"},
    {"12.50s", "gfx1250-strict"},
};

bool triple_names_processor(struct span triple)
{
    size_t stem = strlen("amdgpu");
    return triple.length > stem && !memcmp(triple.data, "amdgpu", stem) &&
           isdigit((unsigned char)triple.data[stem]);
}

/* Empty if it names none. */
static struct span name_in_triple(struct arena *arena, const char *triple)
{
    if (!triple || !triple_names_processor(span_of(triple)))
        return span_of("");
    triple += strlen("amdgpu");
    struct span version = {triple, strcspn(triple, "-:+")};
    for (size_t i = 0; i < COUNT_OF(irregular_versions); i++)
        if (span_is(version, irregular_versions[i].version))
            return span_of(irregular_versions[i].processor);
    int major = (int)strcspn(triple, ".-:+"), rest = (int)version.length - major - 1;
    if (rest < 0)
        return span_of(arena_printf(arena, "gfx%.*s-generic", major, triple));
    return span_of(arena_printf(arena, rest == 1 ? "gfx%.*s-%.*s-generic" : "gfx%.*s%.*s", major,
                                triple, rest, triple + major + 1));
}

static bool starts_triple(const char *id)
{
    return !strncmp(id, "amdgcn-", strlen("amdgcn-")) || !strncmp(id, "amdgpu", strlen("amdgpu"));
}

/* The id of a bundle's entry has an offload kind, such as `hipv4`, before it. NULL if there is
 * none. */
static const char *find_triple(const char *id)
{
    const char *dash = strchr(id, '-');
    return starts_triple(id) ? id : dash && starts_triple(dash + 1) ? dash + 1 : NULL;
}

/* A triple has four fields, but is often written with fewer: drop them until a name is left. */
static const char *skip_triple(const char *id)
{
    const char *dash;
    while (strncmp(id, "gfx", 3) != 0 && (dash = memchr(id, '-', strcspn(id, ":+"))))
        id = dash + 1;
    return id;
}

static const char *set_feature(struct arena *arena, struct target *target, struct span name,
                               enum setting setting, unsigned *seen)
{
    bool xnack = span_is(name, "xnack");
    const char *typed = arena_string(arena, name);
    if (!xnack && !span_is(name, "sramecc") && !span_is(name, "sram-ecc"))
        return arena_printf(arena, "unknown target feature `%s`; there are `xnack` and `sramecc`",
                            typed);
    if (setting == SETTING_ANY)
        return arena_printf(arena, "write `%s+` or `%s-`, or leave it out to allow both", typed,
                            typed);
    unsigned feature = xnack ? FEATURE_XNACK : FEATURE_SRAMECC;
    if (*seen & feature)
        return arena_printf(arena, "the target sets `%s` twice", typed);
    if (setting == SETTING_ON && !(target->processor->features & feature))
        return arena_printf(arena, "%s has no `%s`", target->processor->name, typed);
    *seen |= feature;
    *(xnack ? &target->xnack : &target->sramecc) = setting;
    return NULL;
}

/* Reads `:xnack+:sramecc-`, or code object version 3's `+xnack+sram-ecc`. */
static const char *read_features(struct arena *arena, const char *text, struct target *target)
{
    bool old = *text == '+'; /* There, whatever is not named is off. */
    if (!old && (target->processor->features & FEATURE_XNACK))
        target->xnack = SETTING_ANY;
    if (!old && (target->processor->features & FEATURE_SRAMECC))
        target->sramecc = SETTING_ANY;
    const char *refusal = NULL;
    for (unsigned seen = 0; *text && !refusal;) {
        struct span name = {text + 1, strcspn(text + 1, old ? "+" : ":")};
        text += name.length + 1;
        enum setting setting = old ? SETTING_ON : SETTING_ANY;
        if (!old && (text[-1] == '+' || text[-1] == '-')) {
            setting = text[-1] == '+' ? SETTING_ON : SETTING_OFF;
            name.length--;
        }
        refusal = set_feature(arena, target, name, setting, &seen);
    }
    return refusal;
}

const char *target_parse(struct arena *arena, struct span id, struct target *target)
{
    if (!id.length || id.length > MAX_ID || memchr(id.data, '\0', id.length))
        return "expected a target id such as `gfx942` or `gfx90a:xnack-`";
    char lower[MAX_ID + 1] = "";
    for (size_t i = 0; i < id.length; i++)
        lower[i] = ascii_lower(id.data[i]);
    const char *triple = find_triple(lower), *start = triple ? skip_triple(triple) : lower;
    struct span name = {start, strcspn(start, ":+")};
    struct target parsed = {find_processor(name), SETTING_OFF, SETTING_OFF, 0, false, false};
    struct span implied_name = name_in_triple(arena, triple);
    const struct processor *implied = find_processor(implied_name);
    bool named = parsed.processor || !strncmp(start, "gfx", 3);
    if (!named)
        parsed.processor = implied;
    if (!parsed.processor && !named && is_well_formed(implied_name.data))
        return refuse_processor(arena, implied_name);
    if (!parsed.processor)
        return refuse_processor(arena, name.length && (named || !triple) ? name : span_of(lower));
    if (implied && implied != parsed.processor && !strstr(implied->name, "generic") &&
        !strstr(parsed.processor->name, "generic"))
        return arena_printf(arena, "the triple is for %s, but the processor is %s", implied->name,
                            parsed.processor->name);
    parsed.wave = target_in(&parsed, GFX10_UP) ? 32 : 64;
    const char *refusal = read_features(arena, start + name.length, &parsed);
    if (!refusal)
        *target = parsed;
    return refusal;
}

const char *target_set_wave(struct arena *arena, struct target *target, unsigned wave)
{
    if (wave != 32 && wave != 64)
        return arena_printf(arena, "the wave size is 32 or 64, not %u", wave);
    if (target_in(target, wave == 32 ? GFX6_TO_9 : GFX125))
        return arena_printf(arena, "%s runs only wave%u, not wave%u", target->processor->name,
                            wave == 32 ? 64 : 32, wave);
    target->wave = (uint8_t)wave;
    return NULL;
}

void target_prefer_wave(struct arena *arena, struct target *target, unsigned wave)
{
    struct target changed = *target;
    if (wave && !target_set_wave(arena, &changed, wave))
        *target = changed;
}

const char *target_set_modes(struct arena *arena, struct target *target, bool tgsplit, bool cumode)
{
    if (tgsplit && !target_in(target, GFX90A_UP))
        return arena_printf(arena, "%s has no `tgsplit` mode; only %s do", target->processor->name,
                            families_name(arena, GFX90A_UP));
    target->tgsplit = tgsplit;
    target->cumode = cumode && target_in(target, GFX10_UP);
    return NULL;
}

const char *target_name(struct arena *arena, const struct target *target)
{
    text_buffer name = {0};
    text_append(arena, &name, span_of(target->processor->name));
    if ((target->processor->features & FEATURE_SRAMECC) && target->sramecc != SETTING_ANY)
        text_printf(arena, &name, ":sramecc%c", target->sramecc == SETTING_ON ? '+' : '-');
    if ((target->processor->features & FEATURE_XNACK) && target->xnack != SETTING_ANY)
        text_printf(arena, &name, ":xnack%c", target->xnack == SETTING_ON ? '+' : '-');
    return name.items;
}

const char *families_name(struct arena *arena, unsigned families)
{
    text_buffer names = {0};
    for (size_t i = 0; i < COUNT_OF(family_names); i++) {
        if (family_names[i].families & ~families)
            continue;
        families &= ~family_names[i].families;
        text_printf(arena, &names, "%s%s", names.count ? ", " : "", family_names[i].name);
    }
    return names.count ? names.items : "";
}
