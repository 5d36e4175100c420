/* Pairs functions by name, and reports each that has no partner or differs from it. */
#include "readers/intent/intent.h"

#include "base/name_table.h"
#include "readers/intent/splice.h"
#include "readers/mir/mir.h"
#include "readers/problems.h"
#include "readers/text/spans.h"

enum {
    MAX_REPORTS = 20,
};

struct carrier {
    struct arena *arena;
    struct reading *reading, *source;
    struct matching matching;
    struct name_table partners; /* Of struct partner, by name. */
    uint32_t reports;
};

struct partner {
    const struct function *function;
    bool taken;
};

static void add_problem(struct reading *reading, struct place place, const char *function,
                        const char *message)
{
    *VECTOR_PUSH(reading->program.arena, &reading->problems) =
        (struct read_problem){PROBLEM_UNMATCHED_INTENT, message, place, function};
}

/* `insn` is one of `where`. */
PRINTF_LIKE(4)
static void report(struct carrier *carrier, const struct reading *where, uint32_t insn,
                   const char *format, ...)
{
    if (carrier->reports++ >= MAX_REPORTS)
        return;
    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_vprintf(carrier->arena, format, arguments);
    va_end(arguments);
    add_problem(carrier->reading, where->locate(where, insn, POSITION_NONE),
                program_function_of(&where->program, insn)->name, message);
}

/* A function of private linkage has a local symbol. */
static struct partner *partner_of(struct carrier *carrier, const struct function *final)
{
    if (!final->name)
        return NULL;
    struct span name = span_of(final->name);
    struct partner *partner = name_table_find(carrier->arena, &carrier->partners, name);
    return partner || !cut_prefix(&name, ".L")
               ? partner
               : name_table_find(carrier->arena, &carrier->partners, name);
}

static void report_mismatch(struct carrier *carrier, const struct function *final,
                            struct mismatch mismatch)
{
    const struct reading *source = carrier->source;
    const char *name = problems_quote(carrier->arena, span_of(final->name));
    const char *lead = arena_printf(
        carrier->arena, "`%s` differs from its intent, which was not carried over", name);
    if (mismatch.final == NO_INSN)
        report(carrier, source, mismatch.source, "%s: the code lacks this instruction", lead);
    else if (mismatch.source == NO_INSN)
        report(carrier, carrier->reading, mismatch.final, "%s: the intent lacks this instruction",
               lead);
    else
        report(carrier, carrier->reading, mismatch.final,
               "%s: line %u of the intent has another instruction here", lead,
               source->locate(source, mismatch.source, POSITION_NONE).line);
}

static void carry_function(struct carrier *carrier, const struct function *source,
                           struct function *final)
{
    if (source->target.processor != final->target.processor) {
        report(carrier, carrier->reading, final->first,
               "this function is for %s, but its intent is for %s", final->target.processor->name,
               source->target.processor->name);
        return;
    }
    struct mismatch mismatch;
    if (!match_functions(&carrier->matching, source, final, &mismatch)) {
        report_mismatch(carrier, final, mismatch);
        return;
    }
    /* Only a kernel's descriptor shows these modes. */
    if (!final->kernel) {
        final->target.cumode |= source->target.cumode;
        final->target.tgsplit |= source->target.tgsplit;
    }
    uint32_t fence = place_fences(&carrier->matching, source, final);
    if (fence != NO_INSN)
        report(carrier, carrier->source, fence,
               "this fence was not carried over: it stands between pieces of inline assembly that "
               "cannot be told apart in the code");
}

static uint32_t first_anchor(const struct program *program, const struct function *function)
{
    for (uint32_t at = function->first; at < function->end; at++)
        if (is_anchor(&program->insns.items[at]))
            return at;
    return NO_INSN;
}

static void carry_functions(struct carrier *carrier)
{
    struct program *program = &carrier->reading->program;
    FOR_EACH(struct function, final, &program->functions) {
        struct partner *partner = partner_of(carrier, final);
        uint32_t anchor = first_anchor(program, final);
        if (partner)
            partner->taken = true;
        if (partner && final->first < final->end)
            carry_function(carrier, partner->function, final);
        else if (anchor != NO_INSN && !carrier->source->problems.count)
            report(carrier, carrier->reading, anchor, "the intent has no function for this code");
    }
}

static void report_unused(struct carrier *carrier)
{
    const struct program *source = &carrier->source->program;
    FOR_EACH(const struct intent, intent, &source->intents) {
        const char *name = program_function_of(source, intent->insn)->name;
        struct partner *partner =
            name_table_find(carrier->arena, &carrier->partners, span_of(name));
        if (!intent->ordering || partner->taken)
            continue;
        partner->taken = true;
        report(carrier, carrier->source, intent->insn,
               "the code has no function `%s`, so its orderings were not carried over",
               problems_quote(carrier->arena, span_of(name)));
    }
}

/* False if the two have no function in common. */
static bool list_partners(struct carrier *carrier)
{
    FOR_EACH(const struct function, function, &carrier->source->program.functions)
        *(struct partner *)name_table_get(carrier->arena, &carrier->partners,
                                          span_of(function->name), sizeof(struct partner)) =
            (struct partner){function, false};
    FOR_EACH(const struct function, final, &carrier->reading->program.functions)
        if (partner_of(carrier, final))
            return true;
    return false;
}

void carry_intent(const struct read_options *options, struct span mir, struct reading *reading)
{
    struct arena *arena = reading->program.arena;
    struct place whole = {.file = options->name, .index = NO_INDEX};
    if (!reading->program.functions.count || !reading->program.functions.items->target.processor)
        return; /* The code itself was not read, which is reported. */
    if (!looks_like_mir(NULL, mir)) {
        add_problem(reading, whole, NULL, "the intent is not MIR in UTF-8; " HOW_TO_MAKE_INTENT);
        return;
    }
    struct read_options own = *options;
    own.is_intent = true;
    own.fallback = own.target ? NULL : &reading->program.functions.items->target;
    struct carrier carrier = {arena, reading, .source = ARENA_NEW(arena, struct reading, 1)};
    read_mir(arena, &own, mir, carrier.source);
    FOR_EACH(const struct read_problem, problem, &carrier.source->problems)
        *VECTOR_PUSH(arena, &reading->problems) = *problem;
    if (!list_partners(&carrier)) {
        if (!carrier.source->problems.count)
            add_problem(reading, whole, NULL,
                        "the intent and the code have no function in common; both must come from "
                        "one module");
        return;
    }
    carrier.matching = matching_start(arena, &carrier.source->program, &reading->program);
    carry_functions(&carrier);
    report_unused(&carrier);
    if (carrier.reports > MAX_REPORTS)
        add_problem(reading, whole, NULL,
                    arena_printf(arena, "the intent of %u more functions was not carried over",
                                 carrier.reports - MAX_REPORTS));
    splice_intent(&carrier.matching, carrier.source, reading);
}
