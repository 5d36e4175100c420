#include "readers/mir/module.h"

enum ordering ordering_named(struct span word)
{
    static const char *const names[] = {"monotonic", "acquire", "release", "acq_rel", "seq_cst"};
    for (unsigned i = 0; i < COUNT_OF(names); i++)
        if (span_is(word, names[i]))
            return ORDERING_MONOTONIC + i;
    return ORDERING_NONE;
}

bool scope_named(struct span name, struct intent *intent)
{
    intent->scope = SCOPE_SYSTEM;
    intent->one_address_space = span_is(name, "one-as");
    if (!name.length || intent->one_address_space)
        return true;
    for (unsigned scope = 0; scope < SCOPE_SYSTEM; scope++)
        if (cut_prefix(&name, scope_names[scope])) {
            intent->scope = (uint8_t)scope;
            intent->one_address_space = cut_prefix(&name, "-one-as");
            return !name.length;
        }
    return false;
}

static unsigned scope_bit(const struct intent *intent)
{
    return 1U << (2 * intent->scope + intent->one_address_space);
}

static void read_definition(struct ir_module *module, struct span line)
{
    static const char *const entries[] = {"amdgpu_kernel", "spir_kernel", "amdgpu_vs",
                                          "amdgpu_gs",     "amdgpu_ps",   "amdgpu_cs",
                                          "amdgpu_hs",     "amdgpu_es",   "amdgpu_ls"};
    struct span words = cut_item(&line, "@"), name;
    if (cut_prefix(&line, "\"")) {
        name = cut_quoted(&line);
        cut_prefix(&line, "(");
    } else {
        name = cut_item(&line, "(");
    }
    cut_item(&line, ")");
    module->current =
        name_table_get(module->arena, &module->functions, name, sizeof *module->current);
    module->current->header = cut_item(&line, "{");
    while (words.length) {
        struct span word = cut_item(&words, " \t");
        for (size_t i = 0; i < COUNT_OF(entries); i++)
            module->current->is_entry |= span_is(word, entries[i]);
    }
}

static void note_scope(struct ir_module *module, struct span name)
{
    bool *seen = name_table_get(module->arena, &module->seen_scopes, name, sizeof *seen);
    if (!*seen && name.length && !span_is(name, "singlethread"))
        *VECTOR_PUSH(module->arena, &module->scopes) = name;
    *seen = true;
}

static void read_fence(struct ir_module *module, struct span line)
{
    struct span scope = span_of("");
    if (cut_prefix(&line, "syncscope(\"")) {
        scope = cut_quoted(&line);
        cut_prefix(&line, ")");
    }
    struct intent intent = {0};
    if (module->current && scope_named(scope, &intent))
        module->current->fence_scopes[ordering_named(cut_item(&line, ", \t"))] |=
            scope_bit(&intent);
}

void module_read_line(struct ir_module *module, struct span line)
{
    line = cut_item(&line, ";");
    for (struct span rest = line; cut_through(&rest, "syncscope(\"");)
        note_scope(module, cut_quoted(&rest));
    if (cut_prefix(&line, "define ")) {
        read_definition(module, line);
    } else if (cut_prefix(&line, "target triple") && cut_through(&line, "\"")) {
        module->triple = cut_quoted(&line);
    } else if (cut_prefix(&line, "fence ")) {
        read_fence(module, span_trimmed(line));
    } else if (cut_prefix(&line, "attributes ") || span_has_prefix(line, "!")) {
        struct span name = cut_item(&line, "=");
        *(struct span *)name_table_get(module->arena, &module->definitions, name, sizeof line) =
            line;
    }
}

struct span module_definition(const struct ir_module *module, struct span name)
{
    const struct span *text = name_table_find(module->arena, &module->definitions, name);
    if (text)
        arena_spend(module->arena, text->length / 16);
    return text ? *text : span_of("");
}

struct span module_attribute(const struct ir_module *module, const struct ir_function *function,
                             const char *key)
{
    for (struct span words = function ? function->header : span_of(""); words.length;) {
        struct span text = cut_item(&words, " \t");
        if (span_has_prefix(text, "#"))
            text = module_definition(module, text);
        if (cut_through(&text, key))
            return cut_quoted(&text);
    }
    return (struct span){0};
}

struct span module_attachment(const struct ir_module *module, const struct ir_function *function,
                              const char *kind)
{
    for (struct span words = function ? function->header : span_of(""); words.length;)
        if (span_is(cut_item(&words, " \t"), kind))
            return module_definition(module, cut_item(&words, " \t"));
    return span_of("");
}

/* Two scopes are built in. The module's follow, then those that AMDGPUMachineModuleInfo adds. */
static bool numbered_scope(const struct ir_module *module, int64_t number, struct intent *intent)
{
    static const char *const added[] = {"agent",
                                        "workgroup",
                                        "wavefront",
                                        "cluster",
                                        "one-as",
                                        "agent-one-as",
                                        "workgroup-one-as",
                                        "wavefront-one-as",
                                        "singlethread-one-as",
                                        "cluster-one-as"};
    if (number < 2)
        return number >= 0 && scope_named(span_of(number ? "" : "singlethread"), intent);
    number -= 2;
    if (number < module->scopes.count)
        return scope_named(module->scopes.items[number], intent);
    number -= module->scopes.count;
    for (size_t i = 0; i < COUNT_OF(added); i++)
        if (!name_table_find(module->arena, &module->seen_scopes, span_of(added[i])) && !number--)
            return scope_named(span_of(added[i]), intent);
    return false;
}

/* The numbers are those of the module that llc read, which passes may have reordered since. So
 * the function's own fences have the last word. */
bool module_fence_scope(const struct ir_module *module, const struct ir_function *function,
                        int64_t number, struct intent *intent)
{
    const unsigned built_in = 1U << 2 * SCOPE_SINGLETHREAD | 1U << 2 * SCOPE_SYSTEM;
    unsigned candidates = function ? function->fence_scopes[intent->ordering] & ~built_in : 0;
    bool known = numbered_scope(module, number, intent);
    if (number < 2 || !candidates || (known && candidates & scope_bit(intent)))
        return known;
    unsigned only = (unsigned)__builtin_ctz(candidates);
    intent->scope = (uint8_t)(only / 2);
    intent->one_address_space = only % 2;
    return candidates == 1U << only;
}

static unsigned tagged_space(struct span tag)
{
    if (!cut_through(&tag, "\"amdgpu-synchronize-as\""))
        return 0;
    return (span_holds(tag, "\"global\"") ? SPACE_GLOBAL : 0) |
           (span_holds(tag, "\"local\"") ? SPACE_LDS : 0);
}

/* A node is one tag, or a list of tags. */
unsigned module_fence_spaces(const struct ir_module *module, struct span node)
{
    struct span text = node.length ? module_definition(module, node) : span_of("");
    unsigned spaces = tagged_space(text);
    for (cut_through(&text, "{"); text.length;)
        spaces |= tagged_space(module_definition(module, cut_item(&text, ",}")));
    return spaces;
}
