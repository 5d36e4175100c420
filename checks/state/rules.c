#include "checks/state/rules.h"

#include "checks/checks.h"

#define KERNEL "k:\n"
#define DESCRIPTOR "s_endpgm\n.rodata\n.amdhsa_kernel k\n"
#define REGISTERS ".amdhsa_next_free_vgpr 8\n.amdhsa_next_free_sgpr 8\n"
#define ARGUMENTS ".amdhsa_user_sgpr_kernarg_segment_ptr 1\n"
#define END ".end_amdhsa_kernel\n"
#define METADATA(lines)                                                                            \
    ".amdgpu_metadata\namdhsa.kernels:\n  - .symbol: k.kd\n" lines ".end_amdgpu_metadata\n"

const struct rule state_rules[STATE_FAULT_COUNT] = {
    [STATE_REGISTER_NOT_ALLOCATED] =
        {.id = "state/register-not-allocated",
         .severity = SEVERITY_ERROR,
         .families = GFX_ALL,
         .summary = "A kernel uses a register that its descriptor does not allocate",
         .explanation =
             "The hardware drops an instruction whose result is out of range, and reads register 0 "
             "for a source that is. Before gfx10 the last SGPRs of the allocation hold VCC and the "
             "other special registers, and from gfx90a on the AGPRs start at `accum_offset`. The "
             "allocation is rounded up as the hardware rounds it, and the functions that the "
             "kernel calls count too. Raise the count in the descriptor.",
         .source = "AMD's ISA manuals, \"Out-of-Range behavior\" and the sections on SGPR and VGPR "
                   "allocation; AMDGPUUsage, \"Kernel Descriptor\"",
         .example_target = "gfx900:xnack-",
         .example = KERNEL "v_mov_b32 v8, 0\n" DESCRIPTOR "-.amdhsa_next_free_vgpr 8\n"
                           "+.amdhsa_next_free_vgpr 9\n"
                           ".amdhsa_next_free_sgpr 8\n" END},
    [STATE_SCRATCH_NOT_ALLOCATED] =
        {.id = "state/scratch-not-allocated",
         .severity = SEVERITY_ERROR,
         .families = GFX_ALL,
         .summary = "A kernel uses scratch memory that it has not been given",
         .explanation =
             "A wave gets scratch memory only if the descriptor enables it and states a size or a "
             "dynamic stack. Without it, an access faults or lands in the memory of another wave. "
             "So does one at a constant address past the size. The compiler does not count the "
             "scratch memory that inline asm uses.",
         .source = "AMDGPUUsage, \"Kernel Descriptor\" and \"Flat Scratch\"",
         .example_target = "gfx1100",
         .example = KERNEL "scratch_store_b32 off, v0, off\n" DESCRIPTOR REGISTERS
                           "+.amdhsa_enable_private_segment 1\n"
                           "+.amdhsa_private_segment_fixed_size 4\n" END},
    [STATE_METADATA_MISMATCH] =
        {.id = "state/metadata-mismatch",
         .severity = SEVERITY_ERROR,
         .families = GFX_ALL,
         .summary = "A kernel's descriptor and its metadata disagree",
         .explanation =
             "The hardware and the HSA loader obey the descriptor, while the HIP and OpenCL "
             "runtimes read the metadata. Where the two state different wave sizes, or different "
             "sizes of LDS, scratch memory or arguments, a launch can give the kernel less than it "
             "uses. Make them agree.",
         .source = "AMDGPUUsage, \"Kernel Descriptor\" and \"Code Object V3 Metadata\"",
         .example_target = "gfx900:xnack-",
         .example =
             KERNEL DESCRIPTOR REGISTERS ".amdhsa_group_segment_fixed_size 4096\n" END METADATA(
                 "-    .group_segment_fixed_size: 1024\n"
                 "+    .group_segment_fixed_size: 4096\n")},
    [STATE_KERNARG_OVERRUN] =
        {.id = "state/kernarg-overrun",
         .severity = SEVERITY_ERROR,
         .families = GFX_ALL,
         .summary = "A kernel uses what lies past the end of its arguments",
         .explanation =
             "The runtime copies only the stated size of the arguments, so a word that is loaded "
             "from beyond it is whatever happens to be there. Compilers widen loads past the end "
             "and ignore the extra words, so of a load that starts within them only a word that is "
             "used counts. Correct the offset "
             "or the size.",
         .source = "AMDGPUUsage, \"Kernel Descriptor\" (KERNARG_SIZE) and \"Code Object V3 "
                   "Metadata\" (.kernarg_segment_size)",
         .example_target = "gfx900:xnack-",
         .example = KERNEL "s_load_dwordx2 s[4:5], s[0:1], 0x8\n"
                           "s_waitcnt lgkmcnt(0)\n"
                           "global_store_byte v0, v0, s[4:5]\n" DESCRIPTOR REGISTERS ARGUMENTS
                           "-.amdhsa_kernarg_size 8\n"
                           "+.amdhsa_kernarg_size 16\n" END},
    [STATE_UNSET_REGISTER] =
        {.id = "state/unset-register",
         .severity = SEVERITY_ERROR,
         .families = GFX_ALL,
         .summary = "A register is read that neither the launch nor any path has set",
         .explanation =
             "A launch sets only the registers that the descriptor enables; the others hold what "
             "an earlier wave left. The read is reported if its result goes on to decide an "
             "address, stored data, a branch or EXEC. Usual causes are `\"=v\"` for `\"+v\"` in "
             "inline asm, an accumulator that is never cleared, an id that the descriptor does not "
             "enable, and M0 for LDS before gfx9.",
         .source = "AMDGPUUsage, \"Initial Kernel Execution State\"; the RDNA4 manual, \"CS SGPR "
                   "Load\"",
         .example_target = "gfx1200",
         .example = KERNEL "-v_lshl_add_u32 v1, s2, 6, v0\n"
                           "+v_lshl_add_u32 v1, ttmp9, 6, v0\n"
                           "ds_store_b8 v0, v1\n" DESCRIPTOR REGISTERS ARGUMENTS END},
    [STATE_LOST_ACROSS_CALL] =
        {.id = "state/lost-across-call",
         .severity = SEVERITY_WARNING,
         .families = GFX_ALL,
         .summary = "M0 is used after a call that need not preserve it",
         .explanation =
             "Before gfx9, M0 bounds every LDS access; on all processors it holds the address of "
             "a copy to LDS and the index of a register. The calling convention does not preserve "
             "it, so set it again after a call, and at the start of a function. A callee in the "
             "same input that leaves M0 alone is no fault.",
         .source = "AMDGPUUsage, \"Kernel Prolog\" (M0) and \"Non-Kernel Functions\"",
         .example_target = "gfx803",
         .example = "s_mov_b32 m0, -1\n"
                    "s_swappc_b64 s[30:31], s[4:5]\n"
                    "+s_mov_b32 m0, -1\n"
                    "ds_write_b32 v0, v1\n"
                    "s_endpgm\n"},
    [STATE_WAVE_SIZE] =
        {.id = "state/wave-size",
         .severity = SEVERITY_ERROR,
         .families = GFX10_UP,
         .summary = "Code is written for the other wave size",
         .explanation =
             "A lane mask is one register in wave32 and two in wave64. Code of the other size "
             "loses or gains half of its lanes, and the two sizes have different hazards. If the "
             "code has no descriptor, state its size with `--wave` or a `wave=` comment, since "
             "wavelint takes wave32 from gfx10 on. Otherwise correct the descriptor.",
         .source = "The RDNA manuals, \"Wave32 and Wave64\"",
         .example_target = "gfx1030",
         .example = "+; wavelint: wave=64\n"
                    "v_cmp_eq_u32 vcc, 0, v0\n"
                    "s_endpgm\n"},
    [STATE_NOT_COVERED] =
        {.id = "state/not-covered",
         .severity = SEVERITY_NOTE,
         .families = GFX_ALL,
         .summary = "A kernel was not checked against its descriptor or its metadata",
         .explanation = "Part of the descriptor has no value that wavelint can work out, or the "
                        "metadata cannot be read. The checks that need it were left out. The code "
                        "object, where the assembler has settled every value, can be checked.",
         .source = "AMDGPUUsage, \".amdhsa_kernel\"",
         .example_target = "gfx900:xnack-",
         .example = "+.set VGPRS, 4\n" KERNEL "v_mov_b32 v1, 0\n" DESCRIPTOR
                    ".amdhsa_next_free_vgpr VGPRS\n"
                    ".amdhsa_next_free_sgpr 8\n" END},
};

const struct rule *state_rule_at(size_t index)
{
    return index < STATE_FAULT_COUNT ? &state_rules[index] : NULL;
}

bool state_reports(const struct analysis *analysis, enum state_fault fault)
{
    return analysis_enables(analysis, &state_rules[fault]) &&
           analysis_fault(analysis, &(struct visit){.reporting = true});
}
