/* Runs the demangler where no symbol can crash or stall the command. */
#ifndef WAVELINT_CLI_OUTPUT_DEMANGLER_H
#define WAVELINT_CLI_OUTPUT_DEMANGLER_H

#include "protocol/reports/demangle.h"

/* The first call starts a child process, which ends with this one. */
demangler demangle_in_child;

#endif
