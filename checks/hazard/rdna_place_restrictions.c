/* What is wrong with an instruction on gfx10 and later by its surroundings: the layout of the code,
 * which is prefetched, and the launch of its kernel. */
#include "checks/hazard/restrictions.h"
#include "model/flow/blocks.h"

enum {
    FAULTY_BRANCH_WORDS = 0x3f,
    SAFE_LAUNCH_SGPRS = 16,
    PREFETCH_BYTES = 256,
    GFX10_PREFETCH_BYTES = 3 * 64,
};

static const struct function *owner_of(const struct analysis *analysis, const struct insn *insn)
{
    return program_function_of(analysis->program, index_of(analysis, insn));
}

static bool has_faulty_distance(const struct analysis *analysis, const struct insn *insn)
{
    return has_destination(insn) && insn->op != OP_S_CALL && insn->destination != NO_INSN &&
           analysis_insn(analysis, insn->destination)->address ==
               insn->address + insn->size + 4 * FAULTY_BRANCH_WORDS;
}

static bool has_faulty_offset(const struct analysis *analysis, const struct insn *insn)
{
    return has_faulty_distance(analysis, insn) &&
           (analysis->program->is_encoded || insn[1].marks & MARK_PINNED);
}

static bool has_faulty_label(const struct analysis *analysis, const struct insn *insn)
{
    return has_faulty_distance(analysis, insn) && !has_faulty_offset(analysis, insn);
}

static bool goes_on_after_abort(const struct analysis *analysis, const struct insn *insn)
{
    if (!insn_aborts(insn))
        return false;
    const struct insn *end = analysis->program->insns.items + owner_of(analysis, insn)->end;
    do
        insn++;
    while (insn < end && (insn->traits & (T_PSEUDO | T_WAIT) || insn->op == OP_S_NOP));
    return insn < end && insn->op != OP_S_SENDMSG_RTN && insn->op != OP_S_SETHALT &&
           insn->op != OP_S_ENDPGM && insn->op != OP_S_CODE_END;
}

static bool lacks_padding(const struct analysis *analysis, const struct insn *insn)
{
    const struct function *function = owner_of(analysis, insn);
    if (!function->section_end || insn->op == OP_S_CODE_END)
        return false;
    for (uint32_t at = index_of(analysis, insn) + 1; at < function->end; at++) {
        const struct insn *later = analysis_insn(analysis, at);
        if (!(later->traits & T_PSEUDO) && later->op != OP_S_CODE_END && later->op != OP_S_NOP)
            return false;
    }
    return function->section_end - insn->address - insn->size <
           (target_in(analysis->target, GFX10) ? GFX10_PREFETCH_BYTES : PREFETCH_BYTES);
}

static bool in_wgp_mode(const struct analysis *analysis, const struct insn *insn)
{
    return descriptor_field(analysis, insn, KERNEL_WGP_MODE);
}

static bool starts_with_few_sgprs(const struct analysis *analysis, const struct insn *insn)
{
    const struct function *function = owner_of(analysis, insn);
    if (index_of(analysis, insn) != function->first ||
        descriptor_field(analysis, insn, KERNEL_WAVE_SIZE) != 32)
        return false;
    uint32_t count = descriptor_field(analysis, insn, KERNEL_USER_SGPR_COUNT);
    for (unsigned field = KERNEL_ENABLE_WORKGROUP_ID_X; field <= KERNEL_ENABLE_WORKGROUP_INFO;
         field++)
        count += descriptor_field(analysis, insn, field);
    return count < SAFE_LAUNCH_SGPRS;
}

static const struct restriction rows[] = {
    {.rule = {.id = "hazard/inst-prefetch",
              .families = GFX101,
              .summary = "`s_inst_prefetch` is used, which can hang the wave",
              .explanation = "It is only a hint, so leave it out.",
              .source = "LLVM, FeatureInstFwdPrefetchBug",
              .example_target = "gfx1010",
              .example = "-s_inst_prefetch 2\nv_mov_b32 v0, 0"},
     .message = "`s_inst_prefetch` can hang this processor",
     .advice = "remove it",
     .insn = {.ops = {OP_S_INST_PREFETCH}}},

    {.rule = {.id = "hazard/branch-offset-3f",
              .families = GFX101,
              .summary = "A branch has the offset 0x3f, which the hardware mishandles",
              .explanation = "A nop after the branch makes it 0x40. LLVM's assembler adds one "
                             "where the branch names a label, so in text only a strict check "
                             "reports that form.",
              .source = "LLVM, FeatureOffset3fBug",
              .example_target = "gfx1010",
              .example = "-s_cbranch_execz 63\n+s_cbranch_execz 64\n+s_nop 0\n"
                         ".rept 63\nv_mov_b32 v0, 0\n.endr\ns_endpgm"},
     .message = "a branch over exactly 63 words misbehaves",
     .advice = "put `s_nop 0` after the branch, and make its offset 0x40",
     .insn = {.any = T_CONTROL, .also = has_faulty_offset}},
    {.message = "a branch over exactly 63 words misbehaves",
     .advice = "put `s_nop 0` after the branch",
     .insn = {.any = T_CONTROL, .also = has_faulty_label},
     .disputed = "LLVM demands this of the encoding; its assembler pads a branch to a label"},

    {.rule = {.id = "hazard/trap-ignored",
              .severity = SEVERITY_WARNING,
              .families = GFX110,
              .summary = "Code follows `s_trap 2`, which may do nothing",
              .explanation = "Where the driver runs waves in privileged mode, the trap is a nop "
                             "and the wave goes on. LLVM follows it with messages that abort the "
                             "queue, and then halts.",
              .source = "LLVM, FeaturePrivEnabledTrap2NopBug",
              .example_target = "gfx1100",
              .example = "s_trap 2\n+s_endpgm\nglobal_store_b32 v[0:1], v2, off"},
     .message = "the wave may go on past this `s_trap 2`",
     .advice = "end or halt the wave after it",
     .insn = {.ops = {OP_S_TRAP}, .also = goes_on_after_abort}},

    {.rule = {.id = "hazard/code-end-padding",
              .severity = SEVERITY_WARNING,
              .opt_in = true,
              .families = GFX10_UP,
              .summary = "Too little padding follows the last instruction of a section",
              .explanation =
                  "Instruction prefetch runs ahead of the wave, and can reach unmapped memory. The "
                  "manuals ask for 256 bytes, best filled with `s_code_end`. On gfx10, three lines "
                  "of 64 bytes are accepted, which is as far as it prefetches. The rule is opt-in, "
                  "since a linker or a driver may put more after the section.",
              .source = "AMD's ISA manuals, \"Shader Padding Requirement\"",
              .example_target = "gfx1100",
              .example = "s_endpgm\n+.fill 64, 4, 0xbf9f0000"},
     .message = "instruction prefetch can run past the end of the section from here",
     .advice = "end the section with `.fill 64, 4, 0xbf9f0000`, which is `s_code_end`",
     .insn = {.any = T_CONTROL, .also = lacks_padding}},

    {.rule = {.id = "hazard/lds-direct-wgp-mode",
              .families = GFX11 | GFX120,
              .summary = "A kernel that runs in WGP mode has an LDS direct or parameter load",
              .explanation = "These loads work only in CU mode. Code without a descriptor is not "
                             "reported.",
              .source = "AMD's ISA manuals: RDNA3 and RDNA4 2.3",
              .example_target = "gfx1100",
              .example = "k:\ns_mov_b32 m0, 0\nlds_direct_load v0\ns_endpgm\n.rodata\n"
                         ".amdhsa_kernel k\n.amdhsa_next_free_vgpr 1\n.amdhsa_next_free_sgpr 0\n"
                         ".amdhsa_user_sgpr_count 15\n"
                         "+.amdhsa_workgroup_processor_mode 0\n.end_amdhsa_kernel\n.text"},
     .message = "this load does not work in WGP mode, which the descriptor asks for",
     .advice = "set `.amdhsa_workgroup_processor_mode 0`",
     .insn = {.any = T_LDS_DIRECT, .also = in_wgp_mode}},

    {.rule = {.id = "hazard/few-launch-sgprs",
              .severity = SEVERITY_WARNING,
              .families = GFX110,
              .disputed = "LLVM demands this; the RDNA3 manual (3.5.3) allows any count",
              .summary = "A wave32 kernel is launched with fewer than 16 SGPRs set",
              .explanation = "On gfx1100 and gfx1102, the user SGPRs and the work-group's ids and "
                             "info must together be at least 16. Unused user SGPRs make up the "
                             "number; the ids then start at a higher register.",
              .source = "LLVM, FeatureUserSGPRInit16Bug",
              .example_target = "gfx1100",
              .example = "k:\ns_endpgm\n.rodata\n.amdhsa_kernel k\n.amdhsa_next_free_vgpr 1\n"
                         ".amdhsa_next_free_sgpr 16\n.amdhsa_wavefront_size32 1\n"
                         "+.amdhsa_user_sgpr_count 15\n.end_amdhsa_kernel\n.text"},
     .message = "the launch of this kernel sets fewer than 16 SGPRs",
     .advice = "raise `.amdhsa_user_sgpr_count`",
     .insn = {.also = starts_with_few_sgprs},
     .needs = FEATURE_NEEDS_16_SGPRS},
};

const struct restriction_table rdna_place_restrictions = {rows, COUNT_OF(rows)};
