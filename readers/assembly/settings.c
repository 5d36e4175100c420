/* The target comes from the options, else a comment, else a directive. The wave size comes from
 * the options, else a comment, else the kernel's descriptor, else the calling convention. The
 * project's fallbacks come last. A mode is on if any of them says so. */
#include "readers/assembly/reader.h"

static bool same_target(struct arena *arena, struct span first, struct span second)
{
    struct target a, b;
    if (span_equals(first, second))
        return true;
    return !target_parse(arena, first, &a) && !target_parse(arena, second, &b) &&
           a.processor == b.processor && a.xnack == b.xnack && a.sramecc == b.sramecc;
}

void settings_adopt(struct reader *reader, const struct processor *processor)
{
    if (reader->processor || !processor)
        return;
    reader->processor = processor;
    reader->syntax = syntax_new(reader->arena, processor, &reader->symbols.constants);
    if (reader->prefers_registers)
        syntax_prefer_registers(reader->syntax);
    predefine_version(reader);
}

void settings_note_choice(struct reader *reader)
{
    reader->expansion.choices++;
    reader->needed_processor |= !reader->processor;
}

static void name_target(struct reader *reader, struct mentioned *slot, struct span id)
{
    if (!slot->text.data) {
        *slot = reader_mention(reader, id);
        settings_adopt(reader, settings_processor(reader));
    } else if (!reader->options->target && !same_target(reader->arena, slot->text, id)) {
        reader_report(reader, PROBLEM_TARGET, id, "a file has one target, and `%s` came first",
                      problems_quote(reader->arena, slot->text));
    }
}

void settings_add_comment(struct reader *reader, const struct annotation *annotation,
                          struct span comment)
{
    struct settings *settings = &reader->settings;
    if (annotation->target.data)
        name_target(reader, &settings->comment_target, annotation->target);
    if (annotation->wave && !settings->wave) {
        settings->wave = annotation->wave;
        settings->wave_comment = reader_mention(reader, comment);
    } else if (annotation->wave && annotation->wave != settings->wave && !reader->options->wave) {
        reader_report(reader, PROBLEM_TARGET, comment,
                      "this comment holds for the whole file, and `wave=%u` came first",
                      settings->wave);
    }
    if (annotation->tgsplit)
        settings->tgsplit_comment = reader_mention(reader, comment);
    settings->cumode |= annotation->cumode;
}

void read_target(struct reader *reader, struct span arguments)
{
    struct span rest = arguments, id = take_name(&rest);
    if (id.length && !rest.length)
        name_target(reader, &reader->settings.directive_target, id);
    else
        reader_report(reader, PROBLEM_SYNTAX, arguments, "expected a target id in double quotes");
}

/* The input's own target. Returns NULL, or why there is none. */
static const char *own_target(struct reader *reader, struct target *target, struct mentioned *where)
{
    const struct settings *settings = &reader->settings;
    *where =
        settings->comment_target.text.data ? settings->comment_target : settings->directive_target;
    if (!where->text.data && reader->options->fallback) {
        *target = *reader->options->fallback;
        return NULL;
    }
    if (!where->text.data)
        return NO_TARGET_GIVEN "; name one with `--target gfx942`, a comment "
                               "`; wavelint: target=gfx942`, `.amdgcn_target` or `.wavelint.json`";
    return target_parse(reader->arena, where->text, target);
}

const struct processor *settings_processor(struct reader *reader)
{
    if (reader->options->target)
        return reader->options->target->processor;
    struct target target;
    struct mentioned where;
    return own_target(reader, &target, &where) ? NULL : target.processor;
}

/* Then settings that suited only the input's own processor lapse with it. */
static bool is_retargeted(struct reader *reader)
{
    struct target own;
    struct mentioned where;
    return reader->options->target && !own_target(reader, &own, &where) &&
           own.processor != reader->options->target->processor;
}

static const char *choose_target(struct reader *reader, struct target *target,
                                 struct mentioned *where)
{
    const struct read_options *options = reader->options;
    const struct settings *settings = &reader->settings;
    const char *refusal = NULL;
    if (options->target)
        *target = *options->target;
    else
        refusal = own_target(reader, target, where);
    if (refusal)
        return refusal;
    reader->reading->used_fallback = !options->target && !where->text.data;

    target_prefer_wave(reader->arena, target, options->fallback_wave);
    target_prefer_wave(reader->arena, target,
                       conventions[stated_convention(options, reader->reading)].wave);
    if (options->wave || settings->wave) {
        *where = options->wave ? (struct mentioned){0} : settings->wave_comment;
        refusal =
            target_set_wave(reader->arena, target, options->wave ? options->wave : settings->wave);
        if (refusal && (options->wave || !is_retargeted(reader)))
            return refusal;
    }
    *where = settings->tgsplit_comment;
    bool tgsplit = where->text.data && (target_in(target, GFX90A_UP) || !is_retargeted(reader));
    return target_set_modes(reader->arena, target, target->tgsplit || tgsplit,
                            target->cumode || settings->cumode);
}

bool settings_target(struct reader *reader, struct target *target)
{
    struct mentioned where = {0};
    const char *refusal = choose_target(reader, target, &where);
    if (!refusal)
        return true;
    /* A misspelt comment or a missing file may be the very reason; all else would only distract. */
    struct reading *reading = reader->reading;
    uint32_t kept = 0;
    FOR_EACH(const struct read_problem, problem, &reading->problems)
        if ((problem->kind == PROBLEM_BAD_ANNOTATION || problem->kind == PROBLEM_UNREADABLE) &&
            !kept)
            reading->problems.items[kept++] = *problem;
    reading->problems.count = kept;
    problems_add(reading, PROBLEM_TARGET, reader_place(reader, where), refusal);
    return false;
}

struct target settings_for_section(struct reader *reader, struct target target, uint32_t section)
{
    const struct read_options *options = reader->options;
    if (options->section_waves && !options->wave && !reader->settings.wave)
        target_prefer_wave(reader->arena, &target, options->section_waves[section]);
    return target;
}

struct target settings_for_kernel(struct reader *reader, struct target target,
                                  const struct declaration *kernel)
{
    const char *refusal = NULL;
    if (kernel->wave && !reader->options->wave && !reader->settings.wave)
        refusal = target_set_wave(reader->arena, &target, kernel->wave);
    /* gfx1250 has no modes, whatever the descriptor's bit says. */
    const char *mode_refusal =
        target_set_modes(reader->arena, &target, target.tgsplit || kernel->tgsplit,
                         target.cumode || (kernel->cumode && !target_in(&target, GFX125)));
    if ((refusal || mode_refusal) && !is_retargeted(reader))
        problems_add(reader->reading, PROBLEM_TARGET, reader_place(reader, kernel->mention),
                     refusal ? refusal : mode_refusal);
    return target;
}
