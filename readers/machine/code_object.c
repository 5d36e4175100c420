/* Decodes from each start to the next, so that a bad word spoils one function and no more. */
#include "readers/machine/code_object.h"

#include "model/flow/blocks.h"
#include "readers/decoder/decoder.h"
#include "readers/machine/elf_target.h"
#include "readers/machine/object.h"
#include "readers/problems.h"

enum {
    USUAL_INSTRUCTION = 5,
    LONGEST_INSTRUCTION = 32,
    MOST_RESERVED = 1 << 20,
};

static struct place place_at(struct object *object, uint32_t address)
{
    uint32_t section = object_start_at(object, address)->section;
    struct place place = {
        .file = object->options.name,
        .index = NO_INDEX,
        .target = object->target_id,
        .binary = object->options.name,
        .offset = object->file.sections.items[section].header.sh_addr + address -
                  object->addresses[section],
        .size = 4,
    };
    object_add_source(object, address, &place);
    return place;
}

static struct place locate(const struct reading *reading, uint32_t insn, unsigned position)
{
    struct object *object = reading->source_map;
    struct place place = place_at(object, reading->program.insns.items[insn].address);
    const struct decoded *decoded = object->decoded.items[insn];
    if (!decoded)
        return place;
    struct span text = {arena_string(object->arena, decoded_text(decoded)), decoded->text_length};
    struct span mark = syntax_operand_span(object->arena, object->target.processor, text, position);
    place.size = decoded->insn.size;
    place.excerpt = text;
    place.mark_start = (uint32_t)(mark.data - text.data);
    place.mark_end = place.mark_start + (uint32_t)mark.length;
    return place;
}

void object_refuse(struct object *object, enum problem kind, const char *message)
{
    struct place whole = {
        .file = object->options.name, .index = NO_INDEX, .target = object->target_id};
    problems_add(object->reading, kind, whole, message);
    problems_discard_program(object->reading);
}

static size_t length_without_padding(struct span code)
{
    size_t length = code.length;
    while (length % 4 && !code.data[length - 1])
        length--;
    for (; length && length % 4 == 0; length -= 4) {
        if (!is_padding_word(span_number(code, length - 4, 4)))
            break;
    }
    return length;
}

static size_t length_with_nops(struct span code, size_t length)
{
    while (span_number(code, length, 4) == S_NOP_WORD)
        length += 4;
    return length;
}

static void append_pseudo(struct object *object, struct insn insn)
{
    insn.traits = T_PSEUDO;
    program_append(&object->reading->program, &insn, NULL);
    *VECTOR_PUSH(object->arena, &object->decoded) = NULL;
}

struct place object_word_place(struct object *object, uint32_t address)
{
    uint32_t section = object_start_at(object, address)->section;
    uint64_t word = span_number(object->file.sections.items[section].bytes,
                                address - object->addresses[section], 4);
    struct place place = place_at(object, address);
    place.excerpt = span_of(arena_printf(object->arena, ".long 0x%08x", (unsigned)word));
    place.mark_end = (uint32_t)place.excerpt.length;
    return place;
}

static void report_undecoded(struct object *object, const struct function *function,
                             uint32_t address, size_t rest, const struct decoding *decoding)
{
    append_pseudo(object, (struct insn){.op = OP_UNREAD, .address = address});
    *VECTOR_PUSH(object->arena, &object->reading->problems) = (struct read_problem){
        decoding->problem,
        arena_printf(object->arena,
                     "%s; the %zu bytes from here to the function's end are not checked",
                     decoding->message, rest),
        object_word_place(object, address), function->name};
}

/* Appends the instructions that start before `length`, or before `padded` if execution runs on
 * into them, and returns where they end. */
static size_t append_code(struct object *object, const struct start *start,
                          const struct decoding *decoding, size_t length, size_t padded)
{
    size_t at = 0;
    for (uint32_t i = 0; i < decoding->insns.count && at < padded; i++) {
        const struct decoded *decoded = decoding->insns.items[i];
        if (i && at >= length && !runs_on(&decoding->insns.items[i - 1]->insn))
            break;
        struct insn *insn =
            program_repeat(&object->reading->program, &decoded->insn, decoded->operands);
        insn->address = start->address + (uint32_t)at;
        insn->marks = start->modes.preloads && at == PRELOAD_PROLOGUE_BYTES ? MARK_LABEL : 0;
        at += insn->size;
        if (decoded->branches) {
            insn->destination = start->address + (uint32_t)at + 4 * (uint32_t)decoded->branch_words;
            *VECTOR_PUSH(object->arena, &object->branches) = object->decoded.count;
        }
        *VECTOR_PUSH(object->arena, &object->decoded) = decoded;
        object->reading->instruction_count++;
    }
    return at;
}

/* Compilers put the label of unreachable code after a function's last instruction. A placeholder
 * stands for it, at that instruction's address, since the next function may start at the label's.
 */
static void catch_branches_past_end(struct object *object, const struct function *function,
                                    uint32_t end, uint32_t next)
{
    struct program *program = &object->reading->program;
    const struct start *neighbour = object_start_at(object, end);
    bool callable = neighbour->address == end && neighbour->kind != START_KERNEL;
    struct insn last = program->insns.items[program->insns.count - 1];
    bool caught = false;
    const uint32_t *branches = object->branches.items;
    for (uint32_t i = object->branches.count; i && branches[i - 1] >= function->first; i--) {
        struct insn *insn = &program->insns.items[branches[i - 1]];
        if (insn->destination < end)
            continue;
        bool tail_call = callable && neighbour->name && control_of(insn) != CONTROL_CONDITIONAL;
        if (insn->destination < next || (insn->destination == end && !tail_call)) {
            insn->destination = PAST_FUNCTION;
            caught = true;
        }
    }
    if (caught)
        append_pseudo(object, (struct insn){.address = last.address, .size = last.size});
}

static struct span code_of(const struct object *object, const struct start *start)
{
    struct span section = object->file.sections.items[start->section].bytes;
    size_t offset = start->address - object->addresses[start->section];
    bool is_last = start + 1 == object->starts.items + object->starts.count ||
                   start[1].section != start->section;
    return (struct span){section.data + offset,
                         is_last ? section.length - offset : start[1].address - start->address};
}

/* False when the object as a whole has been refused. */
static bool read_function(struct object *object, const struct start *start, struct target target)
{
    struct reading *reading = object->reading;
    struct span code = code_of(object, start);
    size_t length = length_without_padding(code);
    if (start->size > length && start->size <= code.length)
        length = start->size;
    /* Without a size, nothing tells padding from the wait states before the next function. */
    size_t padded =
        start->size || !(length || start->name) ? length : length_with_nops(code, length);
    if (!padded)
        return true;
    /* The last instruction may end in a word that looks like padding. */
    struct span window = {code.data, padded + LONGEST_INSTRUCTION < code.length
                                         ? padded + LONGEST_INSTRUCTION
                                         : code.length};
    uint32_t most = object->options.max_instructions, room = most - reading->instruction_count;
    bool cut_short = window.length / LONGEST_INSTRUCTION > room;
    if (cut_short)
        window.length = ((size_t)room + 1) * LONGEST_INSTRUCTION;
    struct decoding decoding = decoder_run(object->options.decoder, object->arena, &target, window);
    if (!decoding.length && decoding.problem == PROBLEM_UNSUPPORTED) {
        object_refuse(object, decoding.problem, decoding.message);
        return false;
    }

    struct function function = {
        .name = start->name ? arena_string(object->arena, span_of(start->name)) : NULL,
        .kind = start->kind == START_KERNEL ? FUNCTION_KERNEL : FUNCTION_SYMBOL,
        .first = reading->program.insns.count,
        .target = target,
        .kernel = start->kernel,
        .sized = start->size,
        .denied_entry =
            start->kind == START_SHADER_FUNCTION ||
            object->file.sections.items[start->section].header.sh_addralign < ENTRY_ALIGNMENT,
    };
    if (!start->name)
        function.kind = FUNCTION_SNIPPET;
    size_t end = append_code(object, start, &decoding, length, padded);
    if (reading->instruction_count > most) {
        problems_add_too_long(reading, place_at(object, start->address), most);
        problems_discard_program(reading);
        return false;
    }
    if (end < length)
        report_undecoded(object, &function, start->address + (uint32_t)end, length - end,
                         &decoding);
    else
        catch_branches_past_end(object, &function, start->address + (uint32_t)end,
                                start->address + (uint32_t)code.length);
    function.end = reading->program.insns.count;
    if (start->continues && reading->program.functions.count)
        reading->program.functions.items[reading->program.functions.count - 1].end = function.end;
    else
        *VECTOR_PUSH(object->arena, &reading->program.functions) = function;
    return true;
}

/* A processor with one wave size or no modes ignores those bits of a descriptor. */
static struct target target_with(const struct object *object, struct modes modes)
{
    struct target target = object->target;
    bool has_choice = target_in(&target, GFX10_UP) && !target_in(&target, GFX125);
    if (has_choice && modes.wave && !object->options.wave)
        target.wave = modes.wave;
    target.cumode |= has_choice && modes.cumode;
    target.tgsplit |= modes.tgsplit;
    return target;
}

/* Code without a descriptor runs as the kernels do; where they differ, in the stricter mode and
 * with the processor's wave size. */
static struct modes shared_modes(const struct object *object)
{
    struct modes shared = {0};
    bool first = true;
    FOR_EACH(const struct start, start, &object->starts) {
        if (!start->modes.wave)
            continue;
        if (first)
            shared = start->modes;
        first = false;
        shared.tgsplit |= start->modes.tgsplit;
        shared.cumode &= start->modes.cumode;
        if (shared.wave != start->modes.wave)
            shared.wave = 0;
    }
    return shared;
}

static const char *choose_target(struct object *object)
{
    const struct read_options *options = &object->options;
    struct target *target = &object->target;
    const char *refusal = elf_target(object->arena, &object->file, target);
    if (refusal)
        return refusal;
    object->target_id = target_name(object->arena, target);
    if (options->target) {
        if (target->xnack == SETTING_ANY)
            target->xnack = options->target->xnack;
        if (target->sramecc == SETTING_ANY)
            target->sramecc = options->target->sramecc;
        refusal = target_set_modes(object->arena, target, options->target->tgsplit,
                                   options->target->cumode);
    }
    return !refusal && options->wave ? target_set_wave(object->arena, target, options->wave)
                                     : refusal;
}

/* Saves the copies that growing step by step would make. */
static void reserve_likely_room(struct object *object)
{
    size_t bytes = 0;
    FOR_EACH(const struct start, start, &object->starts)
        bytes += start->kind == START_DATA ? 0 : code_of(object, start).length;
    size_t count = bytes / USUAL_INSTRUCTION;
    if (count > MOST_RESERVED)
        count = MOST_RESERVED;
    struct program *program = &object->reading->program;
    VECTOR_RESERVE(object->arena, &program->insns, count);
    VECTOR_RESERVE(object->arena, &program->operands, count * USUAL_OPERANDS);
    VECTOR_RESERVE(object->arena, &object->decoded, count);
}

void object_read_functions(struct object *object)
{
    reserve_likely_room(object);
    struct modes shared = shared_modes(object);
    struct program *program = &object->reading->program;
    program->is_encoded = true;
    uint32_t open_section = NO_INDEX; /* That of the last function, unless data has followed it. */
    FOR_EACH(const struct start, start, &object->starts) {
        arena_spend(object->arena, 100);
        uint32_t before = program->functions.count;
        if (start->kind == START_DATA)
            open_section = NO_INDEX;
        else if (!read_function(object, start,
                                target_with(object, start->modes.wave ? start->modes : shared)))
            return;
        if (program->functions.count == before)
            continue;
        uint32_t end = start->address + (uint32_t)code_of(object, start).length;
        if (end - object->addresses[start->section] ==
            object->file.sections.items[start->section].bytes.length)
            program->functions.items[before].section_end = end;
        if (open_section == start->section)
            program->functions.items[before - 1].adjoins_next = true;
        open_section = start->section;
    }
    const char *failure = object_link(object);
    if (failure)
        object_refuse(object, PROBLEM_UNREADABLE, failure);
}

struct object *object_new(struct arena *arena, const struct read_options *options,
                          struct span bytes, struct reading *reading)
{
    struct object *object = ARENA_NEW(arena, struct object, 1);
    *object =
        (struct object){.arena = arena, .options = *options, .reading = reading, .bytes = bytes};
    *reading = (struct reading){.program.arena = arena, .source_map = object, .locate = locate};
    return object;
}

void read_code_object(struct arena *arena, const struct read_options *options, struct span bytes,
                      struct reading *reading)
{
    struct object *object = object_new(arena, options, bytes, reading);
    const char *failure = elf_file_open(arena, bytes, &object->file);
    const char *wrong_target = failure ? NULL : choose_target(object);
    if (!failure && !wrong_target)
        failure = object_find_starts(object);
    if (wrong_target)
        object_refuse(object, PROBLEM_TARGET, wrong_target);
    else if (failure)
        object_refuse(object, PROBLEM_UNREADABLE, failure);
    else
        object_read_functions(object);
}
