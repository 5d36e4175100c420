#include "engine/diagnostics.h"

#include "checks/rules.h"
#include "engine/llvm_faults.h"

struct diagnostic *report_add(struct report *report, const struct rule *rule, struct place place,
                              const char *message)
{
    struct diagnostic *diagnostic = VECTOR_PUSH(&report->arena, &report->diagnostics);
    *diagnostic = (struct diagnostic){
        .rule = rule, .severity = rule->severity, .message = message, .place = place};
    if (rule_is_input(rule) && rule->severity != SEVERITY_NOTE)
        report->complete = false;
    return diagnostic;
}

static void describe(struct arena *arena, text_buffer *text, const struct place *place)
{
    if (place->index != NO_INDEX)
        text_printf(arena, text, "at index %u", place->index);
    else if (place->size)
        text_printf(arena, text, "at 0x%llx", (unsigned long long)place->offset);
    else
        text_printf(arena, text, "on line %u", place->line);
}

static void add_path(struct arena *arena, const struct reading *reading,
                     const struct finding *finding, struct diagnostic *diagnostic)
{
    text_buffer note = {0};
    for (uint32_t i = finding->path.count; i-- > 0;) {
        struct branch_outcome branch = finding->path.items[i];
        struct place place = reading->locate(reading, branch.insn, POSITION_NONE);
        text_append(arena, &note,
                    span_of(note.count ? ", the one " : "this holds where the branch "));
        describe(arena, &note, &place);
        text_append(arena, &note, span_of(branch.taken ? " is taken" : " is not taken"));
        *VECTOR_PUSH(arena, &diagnostic->related) =
            (struct related_place){place, branch.taken ? "branch taken" : "branch not taken"};
    }
    if (note.count)
        *VECTOR_PUSH(arena, &diagnostic->notes) = note.items;
}

static void add_witness(struct arena *arena, const struct reading *reading,
                        const struct witness *witness, struct diagnostic *diagnostic)
{
    diagnostic->witness = witness;
    for (size_t i = 0; witness && i < COUNT_OF(witness->sides); i++) {
        const struct witness_side *side = &witness->sides[i];
        struct place *places = ARENA_NEW(arena, struct place, side->timeline.count + 1);
        for (uint32_t at = 0; at < side->timeline.count; at++)
            places[at] = reading->locate(reading, side->timeline.items[at].insn, POSITION_NONE);
        diagnostic->moments[i] = places;
    }
}

static bool is_new(struct arena *arena, struct name_table *seen, const char *text)
{
    return !seen || !(*(uint32_t *)name_table_get(arena, seen, span_of(text), sizeof(uint32_t)))++;
}

/* Joins a part of a finding's fix to the diagnostic's. `place` ends its description. What `seen`
 * holds is not repeated, since the barriers of unrolled code share their words and their edits. */
static void add_part(const struct editor *editor, const struct finding *part, const char *place,
                     struct name_table *seen, struct diagnostic *diagnostic)
{
    struct arena *arena = editor->arena;
    struct diagnostic own = {0};
    editor_add_fix(editor, part, &own);
    if (*place && own.edits.count == 1 && !own.edits.items->replaces)
        own.fix = fix_words(arena, NULL, part->other_fixes.items); /* Not "after it". */
    if (own.fix && is_new(arena, seen, own.fix))
        diagnostic->fix = arena_printf(arena, "%s%s%s%s", diagnostic->fix ? diagnostic->fix : "",
                                       diagnostic->fix ? "; " : "", own.fix, place);
    FOR_EACH(const struct edit, edit, &own.edits)
        if (!seen || is_new(arena, seen,
                            arena_printf(arena, "%u %u %u %s\n%s", edit->index, edit->line,
                                         edit->column, edit->file, edit->text)))
            *VECTOR_PUSH(arena, &diagnostic->edits) = *edit;
    if (!diagnostic->declined)
        diagnostic->declined = own.declined;
}

static const char *at_barrier(const struct editor *editor, const struct finding *part,
                              const char *reason)
{
    struct place place = editor->reading->locate(editor->reading, part->at.insn, POSITION_NONE);
    text_buffer text = {0};
    text_append(editor->arena, &text, span_of("a wait belongs before the barrier "));
    describe(editor->arena, &text, &place);
    text_printf(editor->arena, &text, ", but there %s", reason);
    return text.items;
}

static void add_fix(const struct editor *editor, const struct finding *finding,
                    struct diagnostic *diagnostic)
{
    struct name_table seen = {0};
    const char *place =
        finding->barrier_fixes.count > 1 ? " before barriers" : " before the barrier";
    diagnostic->declined = finding->declined;
    FOR_EACH(const struct finding, part, &finding->barrier_fixes) {
        bool declined = diagnostic->declined;
        add_part(editor, part, place, &seen, diagnostic);
        if (!declined && diagnostic->declined)
            diagnostic->declined = at_barrier(editor, part, diagnostic->declined);
    }
    diagnostic->barrier_edits = diagnostic->edits.count;
    add_part(editor, finding, "", NULL, diagnostic);
    if (diagnostic->declined)
        diagnostic->edits.count = 0;
}

struct findings fix_parts(const struct findings *findings)
{
    struct findings parts = {.arena = findings->arena};
    FOR_EACH(const struct finding, finding, &findings->list)
        FOR_EACH(const struct finding, part, &finding->barrier_fixes)
            *VECTOR_PUSH(parts.arena, &parts.list) = *part;
    if (!parts.list.count)
        return *findings;
    FOR_EACH(const struct finding, finding, &findings->list)
        *VECTOR_PUSH(parts.arena, &parts.list) = *finding;
    return parts;
}

/* MIR, which states its blocks, may come from before the passes that wait and pad. */
static bool is_compilers_doing(const struct program *program, const struct diagnostic *diagnostic)
{
    return diagnostic->place.author == AUTHOR_COMPILER &&
           (!diagnostic->related.count ||
            diagnostic->related.items[0].place.author == AUTHOR_COMPILER) &&
           !program->stated_blocks.count;
}

/* A finding at a jump, one that spans functions, and any in a function that makes calls. */
static bool may_depend_on_convention(const struct program *program, const struct finding *finding)
{
    const struct function *function = program_function_of(program, finding->at.insn);
    bool crosses = function->has_call || program->insns.items[finding->at.insn].op == OP_S_SETPC;
    FOR_EACH(const struct mention, mention, &finding->related)
        crosses |= !function_holds(function, mention->insn);
    return crosses;
}

struct diagnostic *report_add_finding(struct report *report, const struct editor *editor,
                                      const struct finding *finding)
{
    const struct reading *reading = editor->reading;
    struct arena *arena = &report->arena;
    struct diagnostic *diagnostic = report_add(
        report, finding->rule, reading->locate(reading, finding->at.insn, finding->at.position),
        finding->message);
    diagnostic->severity = finding->severity;
    diagnostic->label = finding->at.label;
    diagnostic->function = program_function_of(&reading->program, finding->at.insn)->name;
    diagnostic->confirmation = finding->confirmation;
    diagnostic->margin = finding->margin;
    diagnostic->insn = finding->at.insn;
    diagnostic->cause = finding->related.count ? finding->related.items[0].insn : finding->at.insn;
    FOR_EACH(const struct mention, mention, &finding->related)
        *VECTOR_PUSH(arena, &diagnostic->related) = (struct related_place){
            reading->locate(reading, mention->insn, mention->position), mention->label};
    for (uint32_t i = 0; i < finding->notes.count; i++)
        *VECTOR_PUSH(arena, &diagnostic->notes) = finding->notes.items[i];
    if (reading->program.convention_guessed && may_depend_on_convention(&reading->program, finding))
        *VECTOR_PUSH(arena, &diagnostic->notes) = arena_printf(
            arena,
            "the calling convention `%s` was guessed from the code; `--convention` states it",
            program_convention(&reading->program)->name);
    if (is_compilers_doing(&reading->program, diagnostic))
        diagnostic->llvm_fault = llvm_fault_of(&reading->program, finding);
    add_path(arena, reading, finding, diagnostic);
    add_witness(arena, reading, finding->witness, diagnostic);
    add_fix(editor, finding, diagnostic);
    return diagnostic;
}

static bool is_dispensable(const struct finding *finding)
{
    return finding->severity != SEVERITY_ERROR && !rule_is_input(finding->rule);
}

uint32_t drop_excess_warnings(struct findings *findings, uint32_t reported)
{
    uint32_t used = reported, kept = 0, count = findings->list.count;
    FOR_EACH(const struct finding, finding, &findings->list)
        used += finding->severity == SEVERITY_ERROR && !rule_is_input(finding->rule);
    FOR_EACH(const struct finding, finding, &findings->list)
        if (!is_dispensable(finding) || used++ < findings->limit)
            findings->list.items[kept++] = *finding;
    findings->list.count = kept;
    return count - kept;
}

void report_dropped_warnings(struct report *report, struct place place, uint32_t limit)
{
    uint32_t count = report->dropped_warnings;
    if (!count)
        return;
    *VECTOR_PUSH(&report->arena, &report->diagnostics) = (struct diagnostic){
        .rule = rule_of_problem(PROBLEM_LIMIT),
        .severity = SEVERITY_NOTE,
        .message = arena_printf(&report->arena,
                                "%u more warning%s left out at the limit of %u diagnostics", count,
                                count == 1 ? " is" : "s are", limit),
        .place = place,
    };
}
