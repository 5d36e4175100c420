#include "tests/support/inlined.h"

#include "tests/support/binaries.h"

void compile_inlined(const char *folder, int dwarf_version)
{
    const char *version = test_printf("--dwarf-version=%d", dwarf_version);
    const char *module = SOURCE_ROOT "/tests/readers/modules/inlined.ll";
    scratch_file("k.ll", TOOL("sed", test_printf("s|/build|%s|", folder), module));
    TOOL(LLVM("llc"), "-mcpu=gfx1030", "-stop-before=si-memory-legalizer", "k.ll", "-o", "k.mir");
    TOOL(LLVM("llc"), "-mcpu=gfx1030", version, "k.ll", "-o", "whole.s");
    assemble("k", "gfx1030", version, TOOL("sed", "/s_waitcnt/d", "whole.s"));
}
