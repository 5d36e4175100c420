#include "tests/support/reading.h"

#include "readers/decoder/decoder.h"

#include "checks/rules.h"
#include "model/flow/blocks.h"

static void release_decoder(void *decoder)
{
    decoder_free(decoder);
}

static struct decoder *test_decoder(void)
{
    static void **slot; /* It lasts as long as the test's arena. */
    if (!slot) {
        slot = arena_defer(test_arena(), release_decoder);
        *slot = decoder_new(&test_decoder_command, NULL);
    }
    return *slot;
}

struct read_options options_for(const char *target)
{
    struct read_options options = {
        .name = "in.s", .max_instructions = 1000, .decoder = test_decoder()};
    if (target) {
        struct target *parsed = ARENA_NEW(test_arena(), struct target, 1);
        cr_assert_null(target_parse(test_arena(), span_of(target), parsed));
        options.target = parsed;
    }
    return options;
}

const char *problems_of(const struct reading *reading)
{
    text_buffer text = {0};
    FOR_EACH(const struct read_problem, problem, &reading->problems)
        text_printf(test_arena(), &text, " %s@%u",
                    rule_of_problem(problem->kind)->id + strlen("input/"),
                    problem->place.index == NO_INDEX ? problem->place.line : problem->place.index);
    return text.count ? text.items + 1 : "";
}

static const char *word_for(const struct insn *insn)
{
    if (has_destination(insn))
        return insn->destination == NO_INSN ? ">?" : test_printf(">%u", insn->destination);
    switch (insn->op) {
    case OP_UNREAD:
        return "unread";
    case OP_FENCE:
        return "fence";
    case OP_DIVERGENT_BRANCH:
        return "diverge";
    default:
        return insn->traits & T_PSEUDO ? "-" : "i";
    }
}

const char *outline_of(const struct reading *reading)
{
    text_buffer text = {0};
    FOR_EACH(const struct insn, insn, &reading->program.insns)
        text_printf(test_arena(), &text, " %s%s", insn->marks & MARK_LABEL ? ":" : "",
                    word_for(insn));
    return text.count ? text.items + 1 : "";
}

const char *marked_text(struct place place)
{
    return arena_string(test_arena(), (struct span){place.excerpt.data + place.mark_start,
                                                    place.mark_end - place.mark_start});
}

static bool mark_fits(struct place place)
{
    return place.mark_start <= place.mark_end && place.mark_end <= place.excerpt.length;
}

static bool insn_is_sound(const struct reading *reading, uint32_t i)
{
    const struct insn *insn = &reading->program.insns.items[i];
    for (enum fix_action action = FIX_INSERT; action <= FIX_MODIFIER; action++) {
        struct edit edit;
        if (reading->edit && reading->edit(reading, &(struct fix_step){action, i, "glc"}, &edit) &&
            !strstr(edit.text, "glc"))
            return false;
    }
    return (!i || insn[-1].address <= insn->address) &&
           mark_fits(reading->locate(reading, i, POSITION_NONE)) &&
           mark_fits(reading->locate(reading, i, 0));
}

void expect_well_formed(const struct reading *reading)
{
    const struct program *program = &reading->program;
    bool sound = true;
    uint32_t covered = 0;
    FOR_EACH(const struct function, function, &program->functions) {
        sound &= function->first == covered && function->end > covered;
        covered = function->end;
    }
    sound &= covered == program->insns.count;
    covered = 0;
    FOR_EACH(const struct stated_block, block, &program->stated_blocks) {
        sound &= block->first == covered && block->end > covered;
        covered = block->end;
    }
    sound &= !covered || covered == program->insns.count;
    for (uint32_t i = 0; sound && i < program->insns.count; i++)
        sound = insn_is_sound(reading, i);
    FOR_EACH(const struct read_problem, problem, &reading->problems)
        sound &= mark_fits(problem->place);
    cr_assert(sound, "malformed program: %s", outline_of(reading));
}
