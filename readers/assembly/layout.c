/* Sections are laid out one after another, in the order in which they were first named. */
#include <stdlib.h>

#include "base/search.h"
#include "model/flow/blocks.h"
#include "readers/assembly/reader.h"

struct code_start {
    uint32_t insn, address, section;
    const struct declaration *function; /* NULL at the start of a section. */
    struct target target;
};

typedef VECTOR(struct code_start) start_list;

static void copy_code(struct reader *reader, const struct section *section, uint32_t address)
{
    struct program *program = &reader->reading->program;
    const struct program *code = &section->code;
    if (!program->insns.count && !address) { /* Usually there is one section: take it whole. */
        *program = *code;
        reader->map->origins = section->origins;
        return;
    }
    for (uint32_t i = 0; i < code->insns.count; i++) {
        guard_spend(reader->arena->guard, 1);
        struct insn insn = code->insns.items[i];
        insn.address += address;
        program_append(program, &insn,
                       insn.operand_count ? code->operands.items + insn.operands : NULL);
        if (insn.marks & MARK_INTENT)
            program_set_intent(program, *program_intent(code, i));
        *VECTOR_PUSH(reader->arena, &reader->map->origins) = section->origins.items[i];
    }
}

/* One on a line of its own reaches over any fences to the next instruction. */
static void copy_allowances(struct reader *reader, const struct section *section, uint32_t first)
{
    const struct program *code = &section->code;
    uint32_t next = 0;
    FOR_EACH(const struct allowance, written, &section->allowances) {
        struct allowance allowance = *written;
        if (!allowance.end) {
            next = max_unsigned(next, allowance.first);
            while (next < code->insns.count && (code->insns.items[next].traits & T_PSEUDO) &&
                   code->insns.items[next].op != OP_UNREAD)
                next++;
            allowance.end = min_unsigned(next + 1, code->insns.count);
        }
        allowance.first += first;
        allowance.end += first;
        *VECTOR_PUSH(reader->arena, &reader->reading->allowances) = allowance;
    }
}

/* NULL when they do not fit in the address space. */
static struct placement *join_sections(struct reader *reader)
{
    struct placement *placements =
        ARENA_NEW(reader->arena, struct placement, reader->code_sections.count);
    const struct program *program = &reader->reading->program;
    uint64_t address = 0;
    for (uint32_t i = 0; i < reader->code_sections.count; i++) {
        struct section *section = reader->code_sections.items[i];
        for (uint32_t k = 0; k < section->open_labels.count && !section->awaiting; k++)
            if (section->open_labels.items[k]->branched_to) /* Perhaps only from further down. */
                section->awaiting = section->open_labels.items[k];
        section_close_labels(section);
        address += -address & (section->alignment - 1);
        if (address + section->size > UINT32_MAX)
            return NULL;
        uint32_t first = program->insns.count;
        for (uint32_t k = 0; section->has_unknown_layout && k < section->code.insns.count; k++)
            section->code.insns.items[k].marks |= MARK_PINNED;
        copy_allowances(reader, section, first);
        copy_code(reader, section, (uint32_t)address);
        placements[i] =
            (struct placement){first, program->insns.count, (uint32_t)address, section->paddings};
        /* The gap keeps a T_PSEUDO at a section's end apart from the next one's start. */
        address += section->size + (section->code.insns.count ? 4 : 0);
    }
    return placements;
}

/* Of several at one instruction the last counts: the nearest, and of aliases, a kernel, then
 * one that is not local. */
static int compare_starts(const void *left, const void *right)
{
    const struct code_start *a = left, *b = right;
    if (a->insn != b->insn)
        return a->insn < b->insn ? -1 : 1;
    if (!a->function || !b->function)
        return !b->function - !a->function;
    if (a->address != b->address)
        return a->address < b->address ? -1 : 1;
    if (a->function->kernel != b->function->kernel)
        return a->function->kernel - b->function->kernel;
    if (name_is_local(a->function->name) != name_is_local(b->function->name))
        return name_is_local(a->function->name) ? -1 : 1;
    return (a->function->name.data > b->function->name.data) -
           (a->function->name.data < b->function->name.data);
}

static start_list find_starts(struct reader *reader, const struct placement *placements)
{
    start_list starts = {0};
    for (uint32_t i = 0; i < reader->code_sections.count; i++)
        if (placements[i].first < placements[i].end)
            *VECTOR_PUSH(reader->arena, &starts) =
                (struct code_start){.insn = placements[i].first, .section = i};
    for (uint32_t i = 0; i < reader->functions.count; i++) {
        const struct declaration *function = reader->functions.items[i];
        uint32_t insn = label_insn(function->label, placements);
        if (insn != NO_INSN)
            *VECTOR_PUSH(reader->arena, &starts) =
                (struct code_start){.insn = insn,
                                    .address = function->label->at.address,
                                    .section = function->label->at.section,
                                    .function = function};
        else if (function->label->on_data)
            problems_add(reader->reading, PROBLEM_UNSUPPORTED,
                         reader_place(reader, function->mention),
                         "this function starts inside an instruction that is given as data");
    }
    if (starts.count)
        qsort(starts.items, starts.count, sizeof *starts.items, compare_starts);
    return starts;
}

/* Code without a descriptor runs as the file's kernels do; where they differ, in the stricter
 * mode and with the wave size of the file. */
static void choose_targets(struct reader *reader, const start_list *starts,
                           const struct target *target)
{
    struct target shared = *target;
    bool first = true;
    FOR_EACH(struct code_start, start, starts) {
        if (!start->function || !start->function->described)
            continue;
        start->target = settings_for_kernel(reader, *target, start->function);
        if (first)
            shared = start->target;
        first = false;
        shared.tgsplit |= start->target.tgsplit;
        shared.cumode &= start->target.cumode;
        if (shared.wave != start->target.wave)
            shared.wave = target->wave;
    }
    FOR_EACH(struct code_start, start, starts)
        if (!start->target.processor)
            start->target = settings_for_section(reader, shared, start->section);
}

/* Whether the last function so far goes on into the one that starts at `first`. */
static bool runs_into(const struct program *program, uint32_t first)
{
    return first && program->functions.items[program->functions.count - 1].adjoins_next &&
           runs_on(&program->insns.items[first - 1]);
}

/* Only an alignment keeps the second entry in its place when the prologue grows. */
static void pin_preload_prologue(struct reading *reading, const struct function *kernel)
{
    struct insn *insns = reading->program.insns.items;
    const padding_list *paddings = &reading->paddings;
    uint32_t at, entry = program_insn_from(&reading->program,
                                           insns[kernel->first].address + PRELOAD_PROLOGUE_BYTES);
    BISECT(at, paddings->count, paddings->items[at].insn < entry);
    if (at < paddings->count && paddings->items[at].insn == entry)
        return;
    for (uint32_t i = kernel->first; i < entry && entry < kernel->end; i++)
        insns[i].marks |= MARK_PINNED;
}

static bool is_denied_entry(const struct reader *reader, const struct declaration *function)
{
    return function->shader_function || function->label->loosely_aligned ||
           reader->code_sections.items[function->label->at.section]->alignment < ENTRY_ALIGNMENT;
}

static void cut_functions(struct reader *reader, const start_list *starts)
{
    struct program *program = &reader->reading->program;
    for (uint32_t i = 0; i < starts->count; i++) {
        const struct code_start *start = &starts->items[i];
        struct function function = {
            .first = start->insn,
            .end = i + 1 < starts->count ? start[1].insn : program->insns.count,
            .target = start->target,
        };
        if (function.first == function.end)
            continue;
        if (start->function) {
            function.name = arena_string(reader->arena, start->function->name);
            function.kind = start->function->kernel ? FUNCTION_KERNEL : FUNCTION_SYMBOL;
            function.sized = start->function->sized;
            function.denied_entry = is_denied_entry(reader, start->function);
            if (start->function->preloads)
                pin_preload_prologue(reader->reading, &function);
        }
        /* A section's start sorts before any function's there. */
        function.adjoins_next = i + 1 < starts->count && start[1].function;
        function.entered_at_start = runs_into(program, function.first);
        *VECTOR_PUSH(reader->arena, &program->functions) = function;
    }
}

static void record_kernels(struct reader *reader, const start_list *starts)
{
    struct program *program = &reader->reading->program;
    resolve_descriptors(reader);
    for (uint32_t i = 0; i < starts->count; i++) {
        const struct code_start *start = &starts->items[i];
        uint32_t end = i + 1 < starts->count ? start[1].insn : program->insns.count;
        if (!start->function || start->insn == end)
            continue;
        struct function *function =
            &program->functions.items[program_function_index(program, start->insn)];
        function->kernel = record_kernel(reader, start->function, function);
        function->launch = launch_or(start->function->launch, function->launch);
    }
}

static void publish_paddings(struct reader *reader, const struct section *section,
                             const struct placement *placements)
{
    FOR_EACH(const struct padding, padding, &section->paddings)
        *VECTOR_PUSH(reader->arena, &reader->reading->paddings) =
            (struct padding){placements[section->number].first + padding->insn, padding->alignment};
}

static void note_section_ends(struct reader *reader, const struct placement *placements)
{
    struct program *program = &reader->reading->program;
    for (uint32_t i = 0; i < reader->code_sections.count; i++) {
        const struct section *section = reader->code_sections.items[i];
        const struct placement *placement = &placements[section->number];
        if (placement->first < placement->end)
            program->functions.items[program_function_index(program, placement->end - 1)]
                .section_end = placement->address + section->size;
    }
}

void lay_out_program(struct reader *reader, const struct target *target)
{
    words_decode(reader, target);
    struct placement *placements = join_sections(reader);
    if (placements) {
        start_list starts = find_starts(reader, placements);
        choose_targets(reader, &starts, target);
        for (uint32_t i = 0; i < reader->code_sections.count; i++)
            publish_paddings(reader, reader->code_sections.items[i], placements);
        reader->reading->program.holds_shaders = reader->holds_shaders;
        cut_functions(reader, &starts);
        note_section_ends(reader, placements);
        launches_publish(reader, placements);
        words_publish(reader, placements);
        debug_publish(reader, placements);
        links_resolve(&reader->links, &reader->symbols, placements, reader->code_sections.count,
                      &reader->reading->program);
        record_kernels(reader, &starts);
    } else {
        problems_add(reader->reading, PROBLEM_LIMIT, reader_place(reader, (struct mentioned){0}),
                     "code is limited to 4 GiB; nothing was checked");
    }
    if (problems_stopped(reader->reading))
        problems_discard_program(reader->reading);
}
