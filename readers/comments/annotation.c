#include "readers/comments/annotation.h"

#include "readers/problems.h"
#include "readers/text/lookalikes.h"

static const char *const ordering_names[] = {
    [ORDERING_MONOTONIC] = "monotonic", [ORDERING_ACQUIRE] = "acquire",
    [ORDERING_RELEASE] = "release",     [ORDERING_ACQ_REL] = "acq_rel",
    [ORDERING_SEQ_CST] = "seq_cst",
};

static const char *const space_names[] = {
    [SPACE_GLOBAL] = "global",
    [SPACE_LDS] = "lds",
    [SPACE_SCRATCH] = "scratch",
};

static bool separates(const char *at, const char *end)
{
    return char_ends_line(*at) || (*at && strchr(",()[]{}", *at)) || passes_for(' ', at, end);
}

/* Stars are the border of a block comment. */
static void skip_separators(struct span *text)
{
    const char *at = text->data, *end = span_end(*text);
    while (at < end && (*at == '*' || separates(at, end)))
        at += max_unsigned(passes_for(' ', at, end), 1);
    *text = span_between(at, end);
}

/* A word ends at a separator or `=`. It is empty at the end of the text. */
static struct span take_word(struct span *text)
{
    skip_separators(text);
    struct span word = {text->data, 0};
    while (word.length < text->length && !separates(span_end(word), span_end(*text)) &&
           word.data[word.length] != '=')
        word.length++;
    *text = span_between(span_end(word), span_end(*text));
    return word;
}

static bool take_equals(struct span *text)
{
    skip_separators(text);
    if (!text->length || text->data[0] != '=')
        return false;
    *text = span_between(text->data + 1, span_end(*text));
    return true;
}

/* Words joined by commas, up to the next key. */
static struct span take_list(struct span *text)
{
    struct span list = take_word(text);
    while (text->length && text->data[0] == ',') {
        struct span rest = *text, word = take_word(&rest), after = rest;
        if (!word.length || take_equals(&after))
            break;
        list = span_between(list.data, span_end(word));
        *text = rest;
    }
    return list;
}

static const char *parse_allow(struct arena *arena, struct span text, struct annotation *annotation)
{
    annotation->kind = ANNOTATION_ALLOW;
    for (;;) {
        arena_spend(arena, 1);
        struct span rule = take_word(&text);
        if (span_starts_with_word(rule, "--") || (!rule.length && !text.length))
            break;
        if (!memchr(rule.data, '/', rule.length))
            return arena_printf(arena, "`%s` is not a rule; write `allow FAMILY/NAME -- reason`",
                                problems_quote(arena, rule.length ? rule : text));
        char *name = arena_string(arena, rule);
        for (char *c = name; *c; c++)
            *c = ascii_lower(*c);
        *VECTOR_PUSH(arena, &annotation->rules) = name;
    }
    return annotation->rules.count ? NULL : "`allow` needs a rule: `allow FAMILY/NAME -- reason`";
}

/* The settings that are not kept as written. */
struct setting_words {
    struct span wave, workgroup, lds, convention;
};

static struct span *value_of(struct annotation *annotation, struct setting_words *given,
                             struct span key)
{
    const struct {
        const char *key;
        struct span *value;
    } keys[] = {
        {"ordering", &annotation->words.ordering}, {"scope", &annotation->words.scope},
        {"failure", &annotation->words.failure},   {"space", &annotation->words.space},
        {"target", &annotation->target},           {"wave", &given->wave},
        {"workgroup", &given->workgroup},          {"lds", &given->lds},
        {"convention", &given->convention},
    };
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (span_is_word(key, keys[i].key))
            return keys[i].value;
    return NULL;
}

static const char *parse_pairs(struct arena *arena, struct span text, struct annotation *annotation,
                               struct setting_words *given)
{
    for (;;) {
        struct span key = take_word(&text);
        if (span_starts_with_word(key, "--") || (!key.length && !text.length))
            return NULL;
        struct span *value = value_of(annotation, given, key);
        bool is_list = value == &annotation->words.space || value == &given->workgroup;
        if (span_is_word(key, "tgsplit"))
            annotation->tgsplit = true;
        else if (span_is_word(key, "cumode"))
            annotation->cumode = true;
        else if (!value)
            return arena_printf(arena,
                                "unknown word `%s` in a `wavelint:` comment; expected target=, "
                                "wave=, tgsplit, cumode, workgroup=, lds=, convention=, "
                                "ordering=, failure=, scope= or space=, or first fence or allow",
                                problems_quote(arena, key.length ? key : text));
        else if (value->data)
            return arena_printf(arena, "`%s` is given twice", problems_quote(arena, key));
        else if (take_equals(&text))
            *value = is_list ? take_list(&text) : take_word(&text);
        if (value && !value->length)
            return arena_printf(arena, "`%s` needs `=` and a value", problems_quote(arena, key));
    }
}

static const char *read_settings(struct arena *arena, const struct setting_words *given,
                                 struct annotation *annotation)
{
    struct span wave = given->wave, workgroup = given->workgroup, lds = given->lds;
    if (wave.data && !span_is(wave, "32") && !span_is(wave, "64"))
        return arena_printf(arena, "`wave` is 32 or 64, not `%s`", problems_quote(arena, wave));
    if (wave.data)
        annotation->wave = span_is(wave, "32") ? 32 : 64;
    annotation->convention = convention_named(given->convention);
    if (given->convention.data && !annotation->convention)
        return arena_printf(arena, "`convention` is " CONVENTION_CHOICES ", not `%s`",
                            problems_quote(arena, given->convention));
    const char *why =
        workgroup.data ? launch_parse_workgroup(&annotation->launch, workgroup) : NULL;
    if (why)
        return arena_printf(arena, "`workgroup` %s, not `%s`", why,
                            problems_quote(arena, workgroup));
    why = lds.data ? launch_parse_lds(&annotation->launch, lds) : NULL;
    return why ? arena_printf(arena, "`lds` %s, not `%s`", why, problems_quote(arena, lds)) : NULL;
}

static struct span stray_before_reason(struct span text)
{
    struct span stray = {0};
    while (text.length && !stray.length) {
        struct span word = take_word(&text);
        if (span_starts_with_word(word, "--"))
            break;
        stray = stray_character(word);
        take_equals(&text);
    }
    return stray;
}

const char *annotation_parse(struct arena *arena, struct span text, struct annotation *annotation)
{
    *annotation = (struct annotation){0};
    struct span stray = span_is_ascii(text) ? (struct span){0} : stray_before_reason(text);
    if (stray.length)
        return stray_character_message(arena, stray);
    struct span rest = text, first = take_word(&rest);
    struct setting_words given = {0};
    if (span_is_word(first, "allow"))
        return parse_allow(arena, rest, annotation);
    bool fence = span_is_word(first, "fence");
    const char *error = parse_pairs(arena, fence ? rest : text, annotation, &given);
    if (!error)
        error = read_settings(arena, &given, annotation);
    if (error)
        return error;

    const struct intent_words *words = &annotation->words;
    bool settings = annotation->target.data || annotation->wave || annotation->tgsplit ||
                    annotation->cumode || annotation->convention ||
                    launch_is_stated(annotation->launch);
    bool intent = fence || words->ordering.data || words->failure.data || words->scope.data ||
                  words->space.data;
    if (settings == intent)
        return intent ? "give the target and the memory ordering in separate comments"
                      : "the `wavelint:` comment says nothing; its words belong on the same line";
    if (intent)
        annotation->kind = fence ? ANNOTATION_FENCE : ANNOTATION_ACCESS;
    return NULL;
}

const char *annotation_read(struct arena *arena, const struct remark *remark,
                            struct annotation *annotation)
{
    const char *error = annotation_parse(arena, remark->text, annotation);
    struct annotation more;
    if (!error && remark->sequel.length && annotation->kind != ANNOTATION_FENCE &&
        !annotation_parse(arena, remark->sequel, &more) && more.kind == annotation->kind)
        return "the words on the next line would be lost; move them up, or put `wavelint:` before "
               "them";
    bool loosens = annotation->kind == ANNOTATION_ALLOW || annotation->kind == ANNOTATION_SETTINGS;
    return !error && loosens && remark->prose.length
               ? "`allow` and settings are not taken from within prose; start a comment with "
                 "`wavelint:`, or quote it in backticks if it is only mentioned"
               : error;
}

const char *annotation_state_convention(struct arena *arena, const struct annotation *annotation,
                                        enum convention_id *stated)
{
    if (!*stated)
        *stated = annotation->convention;
    return annotation->convention && annotation->convention != *stated
               ? arena_printf(
                     arena, "this comment holds for the whole file, and `convention=%s` came first",
                     conventions[*stated].name)
               : NULL;
}

/* Stores the index of `word` among `names`. Returns NULL, or a message that lists them. */
static const char *choose(struct arena *arena, const char *what, struct span word,
                          const char *const *names, size_t count, uint8_t *index)
{
    for (*index = 0; *index < count; ++*index)
        if (names[*index] && span_is_word(word, names[*index]))
            return NULL;
    text_buffer message = {0};
    text_printf(arena, &message, "unknown %s `%s`; expected", what, problems_quote(arena, word));
    for (size_t i = 0; i + 1 < count; i++)
        if (names[i])
            text_printf(arena, &message, " %s%s", names[i], i + 2 < count ? "," : "");
    text_printf(arena, &message, " or %s", names[count - 1]);
    return message.items;
}

static const char *read_scope(struct arena *arena, struct span word, struct intent *intent)
{
    static const char suffix[] = "-one-as";
    if (span_is_word(word, suffix + 1)) /* LLVM's name for it at system scope. */
        word = span_of("system-one-as");
    size_t stem = word.length - strlen(suffix);
    intent->one_address_space =
        word.length > strlen(suffix) &&
        span_is_word(span_between(word.data + stem, span_end(word)), suffix);
    if (intent->one_address_space)
        word.length = stem;
    return choose(arena, "scope", word, scope_names, COUNT_OF(scope_names), &intent->scope);
}

static const char *read_ordering(struct arena *arena, const struct intent_words *words,
                                 struct intent *intent)
{
    if (!words->ordering.data)
        return words->space.data && !words->scope.data && !words->failure.data
                   ? NULL
                   : "`ordering` is missing";
    const char *error = choose(arena, "ordering", words->ordering, ordering_names,
                               COUNT_OF(ordering_names), &intent->ordering);
    if (!error && words->failure.data)
        error = choose(arena, "failure ordering", words->failure, ordering_names,
                       COUNT_OF(ordering_names), &intent->failure);
    if (error)
        return error;
    if (!words->scope.data)
        return "an ordering needs a `scope`, such as workgroup, agent or system";
    return read_scope(arena, words->scope, intent);
}

static const char *read_spaces(struct arena *arena, struct span list, struct intent *intent)
{
    do {
        uint8_t space;
        const char *error = choose(arena, "address space", take_word(&list), space_names,
                                   COUNT_OF(space_names), &space);
        if (error)
            return error;
        intent->spaces |= space;
    } while (list.length);
    return NULL;
}

static const char *refuse_for_fence(const struct intent *intent)
{
    if (intent->spaces || intent->failure)
        return "a fence takes only an `ordering` and a `scope`";
    return intent->ordering == ORDERING_MONOTONIC
               ? "a fence is acquire, release, acq_rel or seq_cst, not monotonic"
               : NULL;
}

static unsigned spaces_reached(uint64_t traits)
{
    if (traits & T_FLAT)
        return SPACE_GLOBAL | SPACE_LDS | SPACE_SCRATCH;
    if (traits & T_BUFFER)
        return SPACE_GLOBAL | SPACE_SCRATCH;
    if (traits & T_SCRATCH)
        return SPACE_SCRATCH;
    return traits & T_DS ? SPACE_LDS : SPACE_GLOBAL;
}

static const char *refuse_for_access(uint64_t traits, const struct intent *intent)
{
    if (traits & T_SMEM)
        return "scalar memory accesses are never ordered; use a vector access";
    if (!(traits & (T_VMEM | T_DS)) || !(traits & (T_LOAD | T_STORE)))
        return "only a load, a store or an atomic takes an ordering or a space; to order what "
               "surrounds this instruction, state a fence";
    unsigned ordering = BIT(intent->ordering), failure = BIT(intent->failure);
    if (!(traits & T_STORE) && (ordering & (BIT(ORDERING_RELEASE) | BIT(ORDERING_ACQ_REL))))
        return "a load cannot release: it is monotonic, acquire or seq_cst";
    if (!(traits & T_LOAD) && (ordering & (BIT(ORDERING_ACQUIRE) | BIT(ORDERING_ACQ_REL))))
        return "a store cannot acquire: it is monotonic, release or seq_cst";
    if (intent->failure && !(traits & T_ATOMIC))
        return "only a compare-and-swap has a `failure` ordering";
    if (failure & (BIT(ORDERING_RELEASE) | BIT(ORDERING_ACQ_REL)))
        return "a failed compare-and-swap stores nothing: `failure` is monotonic, acquire or "
               "seq_cst";
    if (intent->spaces & ~spaces_reached(traits))
        return "this instruction cannot reach that address space";
    return NULL;
}

const char *annotation_set_intent(struct program *program, const struct intent_words *words)
{
    struct intent intent = {.insn = program->insns.count - 1};
    const struct insn *insn = &program->insns.items[intent.insn];
    const char *error = read_ordering(program->arena, words, &intent);
    if (!error && words->space.data)
        error = read_spaces(program->arena, words->space, &intent);
    if (error || insn->op == OP_UNREAD)
        return error;
    if (insn->marks & MARK_INTENT)
        return "the instruction's ordering is stated twice";
    error =
        insn->op == OP_FENCE ? refuse_for_fence(&intent) : refuse_for_access(insn->traits, &intent);
    if (error)
        return error;
    if (!(insn->traits & (T_FLAT | T_BUFFER)))
        intent.spaces = 0;
    if (intent.ordering || intent.spaces)
        program_set_intent(program, intent);
    return NULL;
}

const char *annotation_make_fence(struct program *program, const struct intent_words *words)
{
    struct insn *insn = &program->insns.items[program->insns.count - 1];
    insn->op = OP_FENCE;
    const char *error = annotation_set_intent(program, words);
    if (error)
        insn->op = OP_OTHER;
    return error;
}
