/* Counts the LDS instructions that were checked for races, and says why the others were not. */
#ifndef WAVELINT_CHECKS_RACE_COVERAGE_H
#define WAVELINT_CHECKS_RACE_COVERAGE_H

#include "checks/race/judge/causes.h"

/* Each of a function's LDS instructions, once. */
typedef VECTOR(uint32_t) insn_list;

void cover_run(const struct group_runner *runner, const struct race_verdict *verdict,
               insn_list accesses, struct lds_coverage *coverage);

/* For a function that could not be run. Without a `reason`, they are only counted. */
void cover_nothing(const struct analysis *analysis, insn_list accesses, const char *reason,
                   const char *help, struct lds_coverage *coverage);

/* For a kernel that has LDS, and leaves writing it to a function that it calls. */
void cover_call(const struct analysis *analysis, uint32_t call, insn_list accesses,
                struct lds_coverage *coverage);

#endif
