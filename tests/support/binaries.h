/* Small code objects made with LLVM's tools, and what the real command says of them. */
#ifndef WAVELINT_TESTS_SUPPORT_BINARIES_H
#define WAVELINT_TESTS_SUPPORT_BINARIES_H

#include "tests/support/clients/peer.h"

#define LOAD "global_load_dword v4, v[0:1], off\n"
#define USE "v_mul_f32 v6, v4, v4\n"
#define END "s_endpgm\n"
#define FUNCTION(name)                                                                             \
    ".text\n.globl " name "\n.protected " name "\n.p2align 8\n.type " name ",@function\n" name ":" \
    "\n"
#define DESCRIPTOR(name, fields)                                                                   \
    ".rodata\n.p2align 6\n.amdhsa_kernel " name                                                    \
    "\n.amdhsa_next_free_vgpr 16\n.amdhsa_next_free_sgpr 40\n"                                     \
    ".amdhsa_user_sgpr_kernarg_segment_ptr 1\n.amdhsa_system_vgpr_workitem_id 1\n" fields          \
    ".end_amdhsa_kernel\n"
#define FAULTY FUNCTION("k") LOAD USE END
#define CALL(name)                                                                                 \
    "s_getpc_b64 s[4:5]\ns_add_u32 s4, s4, " name "@rel32@lo+4\ns_addc_u32 s5, s5, " name          \
    "@rel32@hi+12\n"

#define CHECK(...) RUN_WAVELINT("check", "--format=jsonl", __VA_ARGS__)
#define TOOL(...) run_tool(STRINGS(__VA_ARGS__))
#define FIELDS(outcome, ...) diagnostic_fields(outcome, STRINGS(__VA_ARGS__))
#define PLAIN "--amdhsa-code-object-version=5"

/* Returns its standard output; it must succeed. */
const char *run_tool(const char *const *argv);

/* Makes NAME.s, NAME.o and NAME.co. */
void assemble(const char *name, const char *processor, const char *option, const char *text);

/* The named fields of each diagnostic: `a b; a b; `. */
const char *diagnostic_fields(struct outcome outcome, const char *const *paths);

void expect_in(const char *text, const char *part);
void expect_refusal(struct outcome outcome, const char *part);

#endif
