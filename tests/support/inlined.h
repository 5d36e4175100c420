/* The kernel of tests/readers/modules/inlined.ll, with its waits taken out. */
#ifndef WAVELINT_TESTS_SUPPORT_INLINED_H
#define WAVELINT_TESTS_SUPPORT_INLINED_H

/* Makes k.s, k.o, k.co and k.mir, as if compiled in `folder`. */
void compile_inlined(const char *folder, int dwarf_version);

#endif
