/* Where a wait or a nop can stand. */
#ifndef WAVELINT_CHECKS_PLACEMENT_H
#define WAVELINT_CHECKS_PLACEMENT_H

#include "checks/analysis.h"

/* How many instructions follow an s_clause as its members. */
static inline unsigned clause_length(const struct insn *clause)
{
    return ((unsigned)clause->immediate & 63) + 1;
}

/* The s_clause that code inserted before the instruction would fall under, or NO_INSN. */
uint32_t enclosing_clause(const struct program *program, uint32_t index);

/* The instruction before which to put what `index` needs: the s_clause or s_getpc that it is bound
 * to, if the finding's causes all lie before that; otherwise itself. */
uint32_t place_outside_sequence(const struct analysis *analysis, struct finding *finding,
                                uint32_t index);

/* The instruction's s_delay_alu, or itself. */
uint32_t place_before_delay(const struct analysis *analysis, uint32_t index);

/* Offers to insert `text` alone, should the finding's own steps be impossible as edits. */
void offer_insertion(const struct analysis *analysis, struct finding *finding, uint32_t index,
                     const char *text);

/* Adds the step that inserts `text` at the best place for instruction `index`. */
void insertion_fix(const struct analysis *analysis, struct finding *finding, uint32_t index,
                   const char *text);

#endif
