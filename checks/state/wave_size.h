/* Code whose lane masks have the width of the other wave size. */
#ifndef WAVELINT_CHECKS_STATE_WAVE_SIZE_H
#define WAVELINT_CHECKS_STATE_WAVE_SIZE_H

#include "checks/analysis.h"

/* Reports the first sign of that, and says whether it did. */
bool check_wave_size(const struct analysis *analysis);

#endif
