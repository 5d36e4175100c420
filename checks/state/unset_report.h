/* The words for a value that nothing has given a kernel. */
#ifndef WAVELINT_CHECKS_STATE_UNSET_REPORT_H
#define WAVELINT_CHECKS_STATE_UNSET_REPORT_H

#include "checks/state/pointers.h"

/* The read of an unset register, or the load of a word past the arguments into it. */
struct unset_read {
    uint32_t insn;
    uint16_t reg;
    uint8_t position;
    bool exists, is_overrun;
};

/* `overrun` is NULL for a register. At `use` the value decides what `decided` says; they may be
 * NO_INSN and NULL. Returns false if the user accepts the finding. */
bool report_unset_read(const struct analysis *analysis, struct unset_read read,
                       const struct pointer_use *overrun, struct mention use, const char *decided);

#endif
