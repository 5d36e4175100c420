/* The race family on random programs, against a search of all pairs of accesses. That search takes
 * addresses and branches from the generator's description, and reads only waits and barriers from
 * the text. RACE_SEED chooses other programs. */
#include <criterion/criterion.h>

#include "checks/rules.h"
#include "tests/support/checking.h"
#include "tests/support/generators/lds_programs.h"

enum {
    PROGRAMS = 1000,
    UNFINISHED = 1 << 30,
};

/* One wave's execution of a statement. */
struct touch {
    const struct lds_statement *statement;
    uint32_t line, wave, trip;
    unsigned waits, signals; /* At barriers, before it issues. */
    unsigned signals_at_end;
    uint64_t bytes[LDS_BYTES / 64];
};

struct trial {
    const struct lds_program *program;
    const char *text;
    VECTOR(struct touch) touches;
    unsigned barriers[LDS_MAX_WAVES];
};

static bool lane_touches(const struct trial *trial, const struct touch *touch, unsigned lane,
                         uint32_t *first)
{
    const struct lds_statement *access = touch->statement;
    uint32_t id = touch->wave * trial->program->wave_size + lane;
    *first = ((id ^ access->flip) + access->shift) * access->size + access->base +
             touch->trip * access->step;
    return lane >= 32 || access->lanes >> lane & 1;
}

/* DS instructions finish in order, and so do copies. */
static void finish(struct trial *trial, unsigned wave, bool copies, unsigned long left)
{
    for (uint32_t i = trial->touches.count; i-- > 0;) {
        struct touch *touch = &trial->touches.items[i];
        if (touch->wave != wave || (touch->statement->action == LDS_COPY) != copies)
            continue;
        if (left)
            left--;
        else if (touch->signals_at_end == UNFINISHED)
            touch->signals_at_end = trial->barriers[wave];
    }
}

static void issue(struct trial *trial, struct arena *arena, struct touch touch)
{
    for (uint32_t lane = 0, first; lane < trial->program->wave_size; lane++)
        if (lane_touches(trial, &touch, lane, &first))
            bits_set_range(touch.bytes, first, touch.statement->size);
    touch.signals = trial->barriers[touch.wave];
    touch.signals_at_end = UNFINISHED;
    *VECTOR_PUSH(arena, &trial->touches) = touch;
    /* A full counter holds back the next instruction. */
    finish(trial, touch.wave, false, trial->program->is_gfx1250 ? 63 : 15);
    finish(trial, touch.wave, true, 63);
}

static void run_wait(struct trial *trial, unsigned wave, const char *line)
{
    static const char *const counters[] = {"lgkmcnt", "vmcnt", "dscnt", "asynccnt"};
    for (unsigned i = 0; i < COUNT_OF(counters); i++) {
        const char *name = strstr(line, counters[i]);
        if (name)
            finish(trial, wave, i % 2, strtoul(strpbrk(name, "0123456789"), NULL, 0));
    }
}

static void run_wave(struct trial *trial, struct arena *arena, char *const *lines, unsigned wave)
{
    unsigned trips[LDS_MAX_DEPTH + 1] = {0}, waits = 0;
    for (uint32_t at = 0; lines[at]; at++) {
        const char *tag = strchr(lines[at], '#');
        if (!tag) {
            bool is_barrier = strstr(lines[at], "s_barrier");
            trial->barriers[wave] += is_barrier && !strstr(lines[at], "wait");
            waits += is_barrier && !strstr(lines[at], "signal");
            run_wait(trial, wave, lines[at]);
            continue;
        }
        const struct lds_statement *statement =
            &trial->program->statements.items[strtoul(tag + 1, NULL, 10)];
        unsigned *trip = &trips[statement->depth];
        if (statement->action <= LDS_COPY)
            issue(trial, arena, (struct touch){statement, at + 1, wave, *trip, .waits = waits});
        else if (statement->action == LDS_LOOP)
            *trip = 0;
        else if (statement->action == LDS_BRANCH ? statement->waves >> wave & 1
                                                 : ++*trip < statement->trips)
            for (at = 0;
                 !span_is((struct span){lines[at], strcspn(lines[at], ":")}, statement->label);)
                at++;
    }
    finish(trial, wave, false, 0);
    finish(trial, wave, true, 0);
}

static struct trial run_group(struct arena *arena, const struct lds_program *program,
                              const char *text)
{
    struct trial trial = {program, text, .touches = {0}};
    VECTOR(char *) lines = {0};
    for (char *rest = arena_string(arena, span_of(text)); rest;)
        *VECTOR_PUSH(arena, &lines) = strsep(&rest, "\n");
    *VECTOR_PUSH(arena, &lines) = NULL;
    for (unsigned wave = 0; wave < program->waves; wave++)
        run_wave(&trial, arena, lines.items, wave);
    return trial;
}

/* The rule that the two break if they share a byte, or NULL. */
static const char *rule_between(const struct touch *a, const struct touch *b)
{
    enum lds_action first = a->statement->action, second = b->statement->action;
    if (a->wave == b->wave || a->signals_at_end < b->waits || b->signals_at_end < a->waits ||
        (first == second && (first == LDS_READ || first == LDS_ATOMIC)))
        return NULL;
    if (a->signals < b->waits || b->signals < a->waits)
        return first == LDS_COPY || second == LDS_COPY ? "race/missing-wait" : "race/ds-in-flight";
    return "race/missing-barrier";
}

static bool has_race(const struct trial *trial)
{
    FOR_EACH(const struct touch, a, &trial->touches)
        for (const struct touch *b = trial->touches.items; b < a; b++)
            for (size_t i = rule_between(a, b) ? COUNT_OF(a->bytes) : 0; i-- > 0;)
                if (a->bytes[i] & b->bytes[i])
                    return true;
    return false;
}

static bool is_side(const struct trial *trial, const struct touch *touch,
                    const struct diagnostic *diagnostic, unsigned index)
{
    const struct witness_side *side = &diagnostic->witness->sides[index];
    uint32_t moment = 0, first;
    while (side->timeline.items[moment].kind != MOMENT_ACCESS)
        moment++;
    return touch->wave == side->wave && touch->line == diagnostic->moments[index][moment].line &&
           side->trip == (touch->statement->depth ? touch->trip + 1 : 0) &&
           lane_touches(trial, touch, side->lane, &first) &&
           diagnostic->witness->byte - first < touch->statement->size;
}

static bool is_real(const struct trial *trial, const struct diagnostic *diagnostic)
{
    const char *id = diagnostic->rule->id;
    FOR_EACH(const struct touch, a, &trial->touches) {
        FOR_EACH(const struct touch, b, &trial->touches) {
            const char *rule = rule_between(a, b);
            if (rule && is_side(trial, a, diagnostic, 0) && is_side(trial, b, diagnostic, 1) &&
                (strcmp(id, "race/same-bytes") ? !strcmp(id, rule) : a->line == b->line))
                return true;
        }
    }
    return false;
}

struct tally {
    unsigned clean, racy, fixed;
};

static void try_fixes(const struct trial *trial, struct report *report, struct tally *tally)
{
    bool is_whole = true;
    FOR_EACH(const struct diagnostic, diagnostic, &report->diagnostics)
        is_whole &= diagnostic->edits.count > 0;
    const char *text = apply_edits(trial->text, report);
    cr_assert_not_null(text, "the edits overlap in\n%s", trial->text);
    struct trial fixed = run_group(&report->arena, trial->program, text);
    for (unsigned wave = 1; wave < trial->program->waves; wave++)
        if (fixed.barriers[wave] - trial->barriers[wave] != *fixed.barriers - *trial->barriers)
            cr_assert_fail("some waves miss a new barrier in\n%s", trial->text);
    if (is_whole && has_race(&fixed))
        cr_assert_fail("the fixes leave a race in\n%s", trial->text);
    tally->fixed += is_whole;
}

static void try_program(const struct lds_program *program, rule_choices choices,
                        struct tally *tally)
{
    struct report report;
    const char *text = program->text.items;
    engine_check(
        &(struct check_request){.name = "test.s", .text = span_of(text), .severities = choices},
        &report);
    struct trial trial = run_group(&report.arena, program, text);
    FOR_EACH(const struct diagnostic, diagnostic, &report.diagnostics)
        if (!diagnostic->witness || !is_real(&trial, diagnostic))
            cr_assert_fail("line %u is no %s in\n%s", diagnostic->place.line, diagnostic->rule->id,
                           text);
    if (report.diagnostics.count) {
        tally->racy++;
        try_fixes(&trial, &report, tally);
    } else {
        tally->clean++;
        if (has_race(&trial))
            cr_assert_fail("a race is missed in\n%s", text);
    }
    report_free(&report);
}

Test(race_properties, agree_with_a_search_of_all_pairs)
{
    /* The programs use what they read at once, with no wait, and some code is never reached. */
    rule_choices choices = {0};
    for (size_t i = 0; rule_at(i); i++) {
        const char *id = rule_at(i)->id;
        if (strstr(id, "race/") ? strstr(id, "not-covered") != NULL : !strstr(id, "input/"))
            *VECTOR_PUSH(test_arena(), &choices) = (struct rule_choice){rule_at(i), .off = true};
    }
    struct random random = random_seeded("RACE_SEED", 0);
    struct tally tally = {0};
    for (unsigned i = 0; i < PROGRAMS; i++) {
        struct lds_program program = lds_program_make(&random);
        try_program(&program, choices, &tally);
    }
    cr_expect(tally.clean > PROGRAMS / 4 && tally.racy > PROGRAMS / 4 && tally.fixed > PROGRAMS / 8,
              "%u clean, %u racy, %u fixed", tally.clean, tally.racy, tally.fixed);
}
