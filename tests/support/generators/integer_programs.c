#include "tests/support/generators/integer_programs.h"

#include "model/isa.h"
#include "model/semantics/table.h"
#include "readers/assembly/assembly.h"
#include "tests/support/reading.h"

enum {
    LABELS = 5,
    COUNTERS = 2,
};

struct writer {
    struct arena *arena;
    struct random *random;
    text_buffer text;
    uint32_t sets;
    unsigned wave, sgprs, vgprs, blocks;
    unsigned theme; /* Half of the lines come from this list. */
};

#define WRITE(writer, ...) text_printf((writer)->arena, &(writer)->text, __VA_ARGS__)

/* In a pattern, these letters stand for:
 *
 *   S  a scalar register   P  a pair           K  a number       N  a small number
 *   X  S or K              Q  P or N           V  a VGPR         Y  V or X
 *   M  a lane mask         E  EXEC             C  VCC            W  a mask's width
 *   T  a comparison        B  a logical step   L  a label        R  the last S again
 *
 * A line that the target lacks is dropped. */
static const char *const scalar_patterns[] = {"s_mov_b32 S, K",
                                              "s_mov_b32 S, S",
                                              "s_mov_b64 P, Q",
                                              "s_add_u32 S, S, K",
                                              "s_add_i32 S, R, N",
                                              "s_sub_u32 S, S, X",
                                              "s_B_b32 S, S, X",
                                              "s_B_b64 P, P, Q",
                                              "s_and_b32 S, S, N",
                                              "s_lshr_b32 S, S, N",
                                              "s_cselect_b32 S, X, N",
                                              "s_cselect_b64 P, -1, 0",
                                              "s_cmp_T S, X",
                                              "s_mov_b32 S, src_scc",
                                              "s_load_dword S, s[0:1], 0",
                                              NULL};

static const char *const vector_patterns[] = {
    "v_mov_b32 V, K",
    "v_mov_b32 V, Y",
    "v_add_u32 V, N, V",
    "v_add_nc_u32 V, N, V",
    "v_sub_u32 V, V, V",
    "v_sub_nc_u32 V, V, V",
    "v_and_b32 V, K, V",
    "v_lshlrev_b32 V, N, V",
    "v_cndmask_b32_e64 V, N, V, M",
    "v_cmp_T_e64 M, V, N",
    "v_readfirstlane_b32 S, V",
    "v_readlane_b32 S, V, N",
    "v_readlane_b32 S, V, S",
    "v_writelane_b32 V, X, N",
    "v_writelane_b32 V, N, m0",
    "v_mbcnt_lo_u32_b32 V, -1, 0",
    "v_mul_f32 V, V, V",
    "v_dual_mov_b32 v0, Y :: v_dual_add_nc_u32 v1, N, V",
    "v_dual_mov_b32 v1, V :: v_dual_mov_b32 v2, V",
    "v_dual_cndmask_b32 v3, N, V :: v_dual_and_b32 v0, Y, V",
    "v_mov_b32_dpp V, V row_shr:1",
    "v_mov_b32_sdwa V, V",
    NULL};

static const char *const mask_patterns[] = {"s_mov_W E, K",
                                            "s_mov_W E, -1",
                                            "s_mov_W E, M",
                                            "s_mov_W M, E",
                                            "s_B_W E, E, M",
                                            "s_B_W M, M, M",
                                            "s_not_W E, E",
                                            "s_B_saveexec_W M, M",
                                            "s_andn2_wrexec_W M, M",
                                            "v_cmpx_T C, N, V",
                                            "v_cmpx_T N, V",
                                            "s_mov_b32 exec_lo, X",
                                            "s_mov_b32 exec_hi, X",
                                            "s_mov_b32 S, exec_lo",
                                            "s_mov_b32 S, exec_hi",
                                            "s_B_b32 exec_lo, exec_hi, X",
                                            "s_B_b32 exec_hi, exec_lo, X",
                                            "s_cselect_W E, M, M",
                                            "v_mov_b32 V, K",
                                            "v_mov_b32 V, Y",
                                            NULL};

static const char *const branch_patterns[] = {"s_cmp_T S, N\ns_cbranch_scc0 L",
                                              "s_cmp_T S, X\ns_cbranch_scc1 L",
                                              "s_cmp_T s0, N\ns_cbranch_scc1 L",
                                              "s_cmp_T s0, s1\ns_cbranch_scc0 L",
                                              "s_cmp_T N, s1\ns_cbranch_scc0 L",
                                              "s_cmp_eq_u64 P, Q\ns_cbranch_scc1 L",
                                              "s_cmp_lg_u64 P, Q\ns_cbranch_scc1 L",
                                              "s_bitcmp1_b32 S, N\ns_cbranch_scc0 L",
                                              "s_and_b32 S, S, N\ns_cbranch_scc1 L",
                                              "s_B_W C, E, M\ns_cbranch_vccnz L",
                                              "v_cmp_T C, N, V\ns_cbranch_vccz L",
                                              "s_cbranch_scc0 L",
                                              "s_cbranch_scc1 L",
                                              "s_cbranch_vccz L",
                                              "s_cbranch_execz L",
                                              "s_cbranch_execnz L",
                                              "s_mov_b32 s0, N\ns_branch L",
                                              "s_mov_b32 s0, N",
                                              "s_add_u32 s1, s0, N",
                                              "s_xor_b32 s0, s0, 1",
                                              NULL};

static const char *const *const pattern_lists[] = {scalar_patterns, vector_patterns, mask_patterns,
                                                   branch_patterns};

uint32_t integer_program_number(struct random *random)
{
    static const uint32_t edges[] = {-1U, -1U, -2U,  31,     32,         63,
                                     64,  255, 4096, 0xffff, 0x7fffffff, 0x80000000};
    unsigned kind = random_below(random, 8);
    return kind < 4   ? random_below(random, 4)
           : kind < 7 ? RANDOM_PICK(random, edges)
                      : (uint32_t)random_next(random) >> random_below(random, 32);
}

static void write_scalar(struct writer *writer, unsigned count)
{
    static const char *const singles[] = {"vcc_lo", "vcc_lo", "vcc_hi", "m0", "exec_lo", "exec_hi"};
    static const char *const pairs[] = {"vcc", "vcc", "exec"};
    struct random *random = writer->random;
    unsigned number = random_below(random, writer->sgprs);
    if (!random_below(random, 8))
        WRITE(writer, "%s", count == 1 ? RANDOM_PICK(random, singles) : RANDOM_PICK(random, pairs));
    else if (count == 1)
        WRITE(writer, "s%u", number);
    else
        WRITE(writer, "s[%u:%u]", number & ~1U, number | 1);
}

static void write_vector(struct writer *writer, unsigned count)
{
    unsigned number = random_below(writer->random, writer->vgprs);
    if (count == 1)
        WRITE(writer, "v%u", number);
    else
        WRITE(writer, "v[%u:%u]", number & ~1U, number | 1);
}

/* The high half of a negative literal is in doubt, so a wide operand gets none. */
static void write_number(struct writer *writer, unsigned count, bool literal)
{
    int32_t number = (int32_t)integer_program_number(writer->random);
    bool fits = number < -16 ? literal && count == 1 : literal || number <= 64;
    WRITE(writer, "%d", fits ? number : number & 7);
}

static void write_letter(struct writer *writer, char letter, bool wide)
{
    static const char *const tests[] = {"eq_u32", "eq_u32", "lg_u32", "ne_u32", "lt_u32", "lt_i32",
                                        "le_u32", "le_i32", "gt_u32", "gt_i32", "ge_u32", "ge_i32"};
    static const char *const steps[] = {"and", "and", "or", "or", "xor", "andn2", "orn2"};
    struct random *random = writer->random;
    bool wave64 = writer->wave == 64;
    const char *choices = letter == 'X' ? "SK" : letter == 'Q' ? "PN" : letter == 'Y' ? "VX" : NULL;
    if (choices)
        write_letter(writer, choices[random_below(random, 2)], wide);
    else if (strchr("SPM", letter))
        write_scalar(writer, letter == 'P' || (letter == 'M' && wave64) ? 2 : 1);
    else if (letter == 'K')
        write_number(writer, 1 + wide, true);
    else if (letter == 'N')
        WRITE(writer, "%d", (int)random_below(random, 5) - 1);
    else if (letter == 'V')
        write_vector(writer, 1);
    else if (strchr("EC", letter))
        WRITE(writer, "%s%s", letter == 'E' ? "exec" : "vcc", wave64 ? "" : "_lo");
    else if (letter == 'W')
        WRITE(writer, "b%u", writer->wave);
    else if (strchr("TB", letter))
        WRITE(writer, "%s",
              letter == 'T' ? RANDOM_PICK(random, tests) : RANDOM_PICK(random, steps));
    else if (letter == 'L')
        WRITE(writer, "label%u", random_below(random, LABELS));
    else
        WRITE(writer, "%c", letter);
}

static void write_pattern(struct writer *writer, const char *pattern)
{
    struct random at_last_scalar = *writer->random;
    bool wide = strchr(pattern, 'W') && writer->wave == 64;
    for (; *pattern; pattern++) {
        if (*pattern == 'S')
            at_last_scalar = *writer->random;
        if (*pattern == 'R')
            *writer->random = at_last_scalar;
        write_letter(writer, *pattern == 'R' ? 'S' : *pattern, wide);
    }
    WRITE(writer, "\n");
}

static void write_operand(struct writer *writer, const struct isa_slot *slot)
{
    bool is_mask = slot->operand.role == ROLE_MASK_IN || slot->operand.role == ROLE_MASK_OUT;
    unsigned count = is_mask ? writer->wave / 32 : slot->widths & 1 ? 1 : 2;
    unsigned kind = random_below(writer->random, 4);
    if (slot->accepts & ACCEPTS_VGPR && (kind < 2 || !(slot->accepts & ACCEPTS_SCALAR)))
        write_vector(writer, count);
    else if (is_mask && !(slot->accepts & ACCEPTS_SCALAR))
        write_letter(writer, 'C', false);
    else if (slot->accepts & ACCEPTS_SCALAR &&
             (kind < 3 || is_mask || !(slot->accepts & ACCEPTS_NUMBER)))
        write_scalar(writer, count);
    else
        write_number(writer, count, slot->accepts & ACCEPTS_LITERAL);
}

/* Any form of any mnemonic in a row of the table. False if the target lacks the one drawn. */
static bool write_from_table(struct writer *writer)
{
    struct random *random = writer->random;
    const struct semantics *row = &semantics_table[random_below(random, semantics_count)];
    const char *names =
        !row->names || (row->wide_names && random_below(random, 2)) ? row->wide_names : row->names;
    const char *name = names + random_below(random, (uint32_t)strlen(names));
    while (name > names && name[-1] != ' ')
        name--;
    name = arena_string(writer->arena, (struct span){name, strcspn(name, " ")});
    const struct isa_mnemonic *mnemonic = isa_find_mnemonic(name, writer->sets);
    if (!mnemonic)
        return false;
    struct isa_choice choice =
        isa_choices[mnemonic->choices + random_below(random, mnemonic->choice_count)];
    const struct isa_form *form = &isa_forms[choice.form];
    if (!(choice.sets & writer->sets) || form->encoding > ENCODING_E64)
        return false;
    WRITE(writer, "%s", name);
    for (unsigned i = 0; i < form->explicit_count; i++) {
        WRITE(writer, i ? ", " : " ");
        write_operand(writer, isa_slot(form, i));
    }
    if (form->allowed & GROUP_BITOP3)
        WRITE(writer, " bitop3:%u", random_below(random, 256));
    WRITE(writer, form->allowed & GROUP_CLAMP && !random_below(random, 4) ? " clamp\n" : "\n");
    return true;
}

static void write_line(struct writer *writer)
{
    struct random *random = writer->random;
    unsigned list =
        random_below(random, 2) ? writer->theme : random_below(random, COUNT_OF(pattern_lists) + 1);
    if (list == COUNT_OF(pattern_lists)) {
        while (!write_from_table(writer))
            continue;
        return;
    }
    unsigned count = 0;
    while (pattern_lists[list][count])
        count++;
    write_pattern(writer, pattern_lists[list][random_below(random, count)]);
}

static void write_lines(struct writer *writer, unsigned depth);

static void write_counted_loop(struct writer *writer, unsigned depth)
{
    unsigned counter = USED_SGPRS - COUNTERS + depth, label = writer->blocks++;
    int step = (int)random_below(writer->random, 4) - 1,
        start = (int)random_below(writer->random, 3);
    int end = start + step * (1 + (int)random_below(writer->random, 6));
    WRITE(writer, "s_mov_b32 s%u, %d\nloop%u:\n", counter, start, label);
    WRITE(writer, "s_mov_b32 s%u, s%u\n", random_below(writer->random, writer->sgprs), counter);
    write_lines(writer, depth + 1);
    WRITE(writer, "s_add_i32 s%u, s%u, %d\ns_cmp_%s_i32 s%u, %d\ns_cbranch_scc1 loop%u\n", counter,
          counter, step,
          random_below(writer->random, 2) ? "lg"
          : step < 0                      ? "gt"
                                          : "lt",
          counter, end, label);
}

/* As compilers write an `if`. */
static void write_masked_block(struct writer *writer, unsigned depth)
{
    unsigned saved = USED_SGPRS - COUNTERS - 2 - 2 * depth, label = writer->blocks++;
    const char *mask = writer->wave == 64
                           ? arena_printf(writer->arena, "s[%u:%u]", saved, saved + 1)
                           : arena_printf(writer->arena, "s%u", saved);
    write_pattern(writer, arena_printf(writer->arena,
                                       "v_cmp_T C, N, V\ns_and_saveexec_W %s, C\n"
                                       "s_cbranch_execz join%u",
                                       mask, label));
    write_lines(writer, depth + 1);
    write_pattern(writer, arena_printf(writer->arena, "join%u:\ns_or_W E, E, %s", label, mask));
}

static void write_lines(struct writer *writer, unsigned depth)
{
    for (unsigned count = 1 + random_below(writer->random, 8); count--;) {
        unsigned kind = depth < COUNTERS ? random_below(writer->random, 24) : 2;
        if (kind < 2)
            (kind ? write_counted_loop : write_masked_block)(writer, depth);
        else
            write_line(writer);
    }
}

struct integer_program integer_program_make(struct arena *arena, struct random *random,
                                            const char *processor, unsigned wave)
{
    struct read_options options = options_for(processor);
    options.wave = wave;
    struct writer writer = {arena, random, .sets = isa_set_of(options.target->processor),
                            .wave = wave};
    writer.sgprs = 2 + 2 * random_below(random, (USED_SGPRS - COUNTERS) / 2);
    writer.vgprs = 2 + random_below(random, USED_VGPRS - 1);
    writer.theme = random_below(random, COUNT_OF(pattern_lists) + 1);
    for (unsigned i = random_below(random, 8); i--;)
        write_pattern(&writer, i % 2 ? "s_mov_b32 S, K" : "v_mov_b32 V, Y");
    for (unsigned label = 0; label < LABELS; label++) {
        write_lines(&writer, 0);
        WRITE(&writer, "label%u:\n", label);
    }
    WRITE(&writer, "s_endpgm\n");
    for (;;) {
        struct reading *reading = ARENA_NEW(arena, struct reading, 1);
        read_assembly(arena, &options, span_of(writer.text.items), reading);
        if (!reading->problems.count) {
            program_finish(&reading->program);
            return (struct integer_program){writer.text.items, &reading->program};
        }
        for (uint32_t i = 0; i < reading->problems.count; i++) {
            char *line = writer.text.items;
            for (uint32_t number = 1; number < reading->problems.items[i].place.line; number++)
                line = strchr(line, '\n') + 1;
            *line = ';';
        }
    }
}
