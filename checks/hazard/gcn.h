/* What the tables of gfx6 to gfx9 share. */
#ifndef WAVELINT_CHECKS_HAZARD_GCN_H
#define WAVELINT_CHECKS_HAZARD_GCN_H

#include "checks/hazard/table.h"

#define GCN_MANUALS(section) "AMD's Vega and CDNA manuals, " section
#define CDNA3_MANUALS(section) "AMD's CDNA3 and CDNA4 manuals, " section
#define ACO_GFX6 "Mesa's ACO, aco_insert_NOPs.cpp, handle_instruction_gfx6"
#define GCC_REORG "GCC 16, gcn.cc, gcn_md_reorg"
#define SHIPPED "LLVM 22 demands this, but AMD's shipped kernels do without it"

#define VALU_WRITES_SGPR                                                                           \
    {                                                                                              \
        .any = T_VALU, .operands = { WRITES, SCALARS }                                             \
    }
/* The registers that a scalar instruction has since overwritten hold no VALU result. */
#define OVERWRITTEN .between = {.any = T_SALU | T_SMEM, .operands = {WRITES, SCALARS}}
#define UNLESS_OVERWRITTEN OVERWRITTEN, .unless_between = true

static inline bool has_wide_data(const struct analysis *analysis, const struct insn *insn)
{
    const struct operand *data = program_operand(analysis->program, insn, ROLE_DATA);
    return data && data->count > 2;
}

#endif
