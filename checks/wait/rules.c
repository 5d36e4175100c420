/* The records of the rules that follow counters. */
#include "checks/checks.h"
#include "checks/wait/wait_ctx.h"

#define WAIT_PASS "LLVM 22, SIInsertWaitcnts.cpp"
#define DEPENDENCIES "AMD's ISA manuals, \"Data Dependency Resolution\"; " WAIT_PASS
#define GENERATOR "AMD's generator stinkytofu, Gfx1250HazardPass.cpp"
#define COPY_ORDER                                                                                 \
    "AMD's ISA manuals, \"Memory Buffer Load to LDS\", and the CDNA5 manual, 10.8 and "            \
    "10.11.1; " WAIT_PASS
#define MULTI_GROUP_ON "s_setreg_imm32_b32 hwreg(HW_REG_WAVE_MODE, 25, 1), 1\n"
#define COPIES_TO_LDS (GFX6_TO_9 | GFX10 | GFX125)
#define EXPERT_MODE_ON "s_setreg_imm32_b32 hwreg(HW_REG_WAVE_SCHED_MODE, 0, 2), 2\n"

const struct wait_rule wait_rules[FAULT_COUNT] = {
    [FAULT_READ] = {{.id = "wait/read-before-load",
                     .families = GFX_ALL,
                     .summary =
                         "A register is read before the operation that writes it has finished",
                     .explanation =
                         "Loads, returning atomics, messages and barrier operations write their "
                         "result some time after they issue, and hardware does not stall a reader. "
                         "Wait until the operation's counter shows that it is done. Where "
                         "operations finish in order, the count may equal the number of younger "
                         "ones; scalar loads, and flat accesses before gfx10, need zero.",
                     .source = DEPENDENCIES,
                     .example_target = "gfx942",
                     .example = "global_load_dword v4, v[0:1], off\n"
                                "global_load_dword v5, v[2:3], off\n"
                                "+s_waitcnt vmcnt(1)\n"
                                "v_mul_f32 v6, v4, v4"},
                    " is read before its load is known to finish",
                    "may still hold its old value",
                    "load issued here"},
    [FAULT_OVERWRITE] =
        {{.id = "wait/write-before-load",
          .families = GFX_ALL,
          .summary = "A register is overwritten while a load into it is pending",
          .explanation =
              "The load may land afterwards and replace the newer value. Two loads into "
              "one register need no wait between them only if they return in order: two "
              "LDS reads, or before gfx12 two vector loads that take the same path "
              "(plain, sampler or ray tracer). A scalar load that fetches the same word again is "
              "reported only by a strict check.",
          .source = DEPENDENCIES,
          .example_target = "gfx942",
          .example = "global_load_dword v4, v[0:1], off\n"
                     "+s_waitcnt vmcnt(0)\n"
                     "v_mov_b32 v4, 0"},
         " is overwritten while a load into it is pending",
         "the load may land after this write",
         "load issued here"},
    [FAULT_SOURCE] =
        {{.id = "wait/write-before-read",
          .families = GFX_ALL & ~GFX125,
          .summary = "A register is overwritten before an export, GDS access or store has read it",
          .explanation = "Exports, GDS accesses and gfx6's stores read their VGPRs after they "
                         "issue. expcnt shows when they have.",
          .source = DEPENDENCIES,
          .example_target = "gfx900",
          .example = "exp mrt0 v0, v1, v2, v3 done vm\n"
                     "+s_waitcnt expcnt(0)\n"
                     "v_mov_b32 v0, 0"},
         " is overwritten before an earlier instruction is known to have read it",
         "the new value may be sent instead",
         "read some time after this issues"},
    [FAULT_REPLAY] =
        {{.id = "wait/write-before-replay",
          .families = GFX125,
          .summary = "A register is overwritten while a memory access may be replayed with it",
          .explanation =
              "An access whose address translation fails is replayed, and reads its "
              "registers again, EXEC included. xcnt shows when that can no longer "
              "happen; so does waiting for the access itself, but for a vector load "
              "only while no store is pending. Hardware drains xcnt by itself at a branch, "
              "barrier or message and, until bit 25 of MODE is set, after each run of adjacent "
              "accesses. Only a strict "
              "check reports what those drains or `xnack-` make safe.",
          .source = "The CDNA5 manual, 3.4.3 and 5.7; " WAIT_PASS "; " GENERATOR,
          .example_target = "gfx1250",
          .example = MULTI_GROUP_ON "global_store_b32 v[0:1], v2, off\n"
                                    "+s_wait_xcnt 0x0\n"
                                    "v_mov_b32 v0, 0"},
         " is overwritten while a memory access may still be replayed with it",
         "a replay would see the new value",
         "read again if translation fails"},
    [FAULT_REPLAY_FLAT] =
        {{.id = "wait/flat-replay-group",
          .families = GFX125,
          .summary = "A flat load overwrites a source of the accesses that it is replayed with",
          .explanation = "Adjacent vector accesses are replayed together, and a flat load may have "
                         "written its result by then. Unless it is the first of them, its result "
                         "may overlap neither their sources nor its own address. With bit 25 of "
                         "MODE set, as in LLVM's code, only a strict check reports this.",
          .source = GENERATOR,
          .example_target = "gfx1250",
          .example = "flat_store_b32 v[2:3], v6\n"
                     "+s_wait_xcnt 0x0\n"
                     "flat_load_b32 v6, v[8:9]\n"
                     "s_endpgm"},
         " is overwritten by a flat load that may be replayed with the accesses before it",
         "a replay would see the new value",
         "replayed with it if translation fails"},
    [FAULT_REPLAY_ATOMIC] =
        {{.id = "wait/atomic-replay",
          .families = GFX125,
          .summary = "An atomic may be repeated when an earlier access is replayed",
          .explanation = "A failed translation replays the later accesses too, and an atomic must "
                         "take effect once. xcnt must be zero before a read-modify-write, unless "
                         "only others of its kind are pending, and before a store that states an "
                         "ordering.",
          .source = "LLVM 22, SIMemoryLegalizer.cpp, finalizeStore; " GENERATOR,
          .example_target = "gfx1250",
          .example = "global_store_b32 v[0:1], v2, off\n"
                     "+s_wait_xcnt 0x0\n"
                     "global_atomic_or_b32 v[4:5], v6, off"},
         "an atomic issues while an earlier access may still be replayed",
         "may take effect twice",
         "replayed if translation fails"},
    [FAULT_REPLAY_PENDING] =
        {{.id = "wait/replay-pending",
          .families = GFX125,
          .summary = "A scalar prefetch or an endless sleep issues while an access may be replayed",
          .explanation = "xcnt must be zero before any `s_prefetch_*` or `s_buffer_prefetch_data`, "
                         "and before an `s_sleep` or `s_monitor_sleep` with bit 15 set.",
          .source = "The CDNA5 manual, 8.5.1 and Table 15; " GENERATOR,
          .example_target = "gfx1250",
          .example = "global_store_b32 v[0:1], v2, off\n"
                     "+s_wait_xcnt 0x0\n"
                     "s_sleep 0x8000"},
         "xcnt must be zero here, but an earlier access may still be replayed",
         "does not wait by itself",
         "replayed if translation fails"},
    [FAULT_REPLAY_BANKS] =
        {{.id = "wait/replay-vgpr-msb",
          .families = GFX125,
          .disputed = "AMD's generator waits here; LLVM does not, and after version 22 counts "
                      "`s_set_vgpr_msb` as a wait on xcnt",
          .summary = "The VGPR banks change while the access before may be replayed",
          .explanation = "A replay would read its registers from the new banks. This is reported "
                         "where `s_set_vgpr_msb` directly follows an access, and no other access "
                         "directly follows it.",
          .source = GENERATOR,
          .example_target = "gfx1250",
          .example = "global_store_b32 v[0:1], v2, off\n"
                     "+s_wait_xcnt 0x0\n"
                     "s_set_vgpr_msb 0x1\n"
                     "v_mov_b32 v3, v4"},
         "the VGPR banks change while an access may still be replayed",
         "a replay may use the new banks",
         "replayed if translation fails"},
    [FAULT_ENTRY] = {{.id = "wait/function-entry",
                      .families = GFX_ALL,
                      .summary =
                          "A function uses a register before waiting for its caller's operations",
                      .explanation =
                          "By LLVM's calling convention, a caller does not wait before a call. The "
                          "callee waits for every counter but that of stores before it touches a "
                          "register.",
                      .source = WAIT_PASS,
                      .example_target = "gfx942",
                      .example = ".type twice,@function\n"
                                 "twice:\n"
                                 "+s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)\n"
                                 "v_add_f32 v0, v0, v0\n"
                                 "s_setpc_b64 s[30:31]"},
                     " is used before the function has waited for its caller's operations",
                     "the caller may still be using it",
                     NULL},
    [FAULT_RETURN] = {{.id = "wait/function-return",
                       .families = GFX_ALL,
                       .summary = "A function returns with operations in flight",
                       .explanation =
                           "By the calling convention, a caller takes everything but stores to be "
                           "finished after a call, and will not wait.",
                       .source = WAIT_PASS,
                       .example_target = "gfx942",
                       .example = ".type fetch,@function\n"
                                  "fetch:\n"
                                  "s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)\n"
                                  "global_load_dword v0, v[0:1], off\n"
                                  "+s_waitcnt vmcnt(0)\n"
                                  "s_setpc_b64 s[30:31]"},
                      "the function returns while an operation may be unfinished",
                      "the caller will not wait",
                      "issued here"},
    [FAULT_CALL] = {{.id = "wait/function-call",
                     .families = GFX_ALL,
                     .summary = "A call, or a jump to a shader's next part, has results in flight",
                     .explanation =
                         "By the conventions of GCC and of Mesa's ACO, the code that is entered "
                         "does not wait, and may use any register at once. Only a vertex prolog "
                         "leaves its buffer loads to the next part.",
                     .source = "GCC 16, gcn.md; Mesa 26, aco_insert_waitcnt.cpp",
                     .example_target = "gfx1030",
                     .example = "global_load_dword v0, v[0:1], off\n"
                                "+s_waitcnt vmcnt(0)\n"
                                "s_setpc_b64 s[4:5]"},
                    "control leaves while an operation may be unfinished",
                    "the code there will not wait",
                    "issued here"},
    [FAULT_EXEC] =
        {{.id = "wait/exec-before-export",
          .families = GFX_ALL & ~GFX125,
          .summary = "EXEC changes before an export or GDS access has read it",
          .explanation = "Exports and GDS accesses read EXEC only when they are granted, which can "
                         "be long after they issue. expcnt shows when they have.",
          .source =
              "AMD's ISA manuals, \"Dependency Checking\" in the chapter on exports; " WAIT_PASS,
          .example_target = "gfx900",
          .example = "exp mrt0 v0, v1, v2, v3 done vm\n"
                     "+s_waitcnt expcnt(0)\n"
                     "s_mov_b64 exec, s[0:1]"},
         " changes before an export or GDS access is known to have read it",
         "other lanes may be sent",
         "reads EXEC when it is granted"},
    [FAULT_GDS] = {{.id = "wait/ordered-gds",
                    .families = GFX6_TO_9 | GFX10 | GFX11,
                    .summary = "A GWS or ordered-count operation overlaps other work",
                    .explanation =
                        "Such an operation must start with no other GDS access pending, and the "
                        "next instruction must wait for it.",
                    .source =
                        "The RDNA3 manual, 13.4.1; the CDNA1 to CDNA3 manuals, 11.4; " WAIT_PASS,
                    .example_target = "gfx900",
                    .example = "ds_gws_barrier v0 gds\n"
                               "+s_waitcnt lgkmcnt(0)\n"
                               "v_mov_b32 v1, 0"},
                   "a GWS or ordered-count operation must run alone",
                   "issues while GDS is busy",
                   "GDS access issued here"},
    [FAULT_GS_DONE] =
        {{.id = "wait/gs-done",
          .families = GFX6_TO_9 | GFX10,
          .summary = "A geometry shader signals GS_DONE with vector memory accesses in flight",
          .explanation = "The message lets the next stage read what the shader wrote, so vmcnt "
                         "must be zero first.",
          .source = WAIT_PASS,
          .example_target = "gfx900",
          .example = "buffer_store_dword v0, off, s[4:7], 0\n"
                     "+s_waitcnt vmcnt(0)\n"
                     "s_sendmsg sendmsg(MSG_GS_DONE, GS_OP_NOP)"},
         "GS_DONE is sent while a vector memory access may be unfinished",
         "the next stage may start now",
         "issued here"},
    [FAULT_SCRATCH_FREED] =
        {{.id = "wait/dealloc-scratch",
          .families = GFX11 | GFX12,
          .summary = "A wave frees its scratch memory while a store to it is in flight",
          .explanation =
              "`MSG_DEALLOC_VGPRS` waits for everything but stores, and hands the wave's "
              "scratch memory to the next wave too. A late store would land in that "
              "wave's data. A flat or buffer store counts if it has `space=scratch`.",
          .source = "The RDNA4 and CDNA5 manuals, 5.4; " WAIT_PASS "; Mesa, aco_insert_waitcnt.cpp",
          .example_target = "gfx1200",
          .example = "scratch_store_b32 v1, v2, off\n"
                     "+s_wait_storecnt 0x0\n"
                     "s_nop 0\n"
                     "s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)\n"
                     "s_endpgm"},
         "scratch memory is freed while a store to it may be unfinished",
         "another wave may get it now",
         "stored here"},
    [FAULT_FLAT_COUNT] =
        {{.id = "wait/flat-partial-count",
          .severity = SEVERITY_WARNING,
          .families = GFX10 | GFX11,
          .disputed = "the manuals of RDNA1 to RDNA3.5 allow only a count of zero after a flat "
                      "access; LLVM and Mesa's ACO rely on other counts from gfx10 on",
          .summary = "The result of a flat load is awaited with a count above zero",
          .explanation =
              "A flat load counts on both vmcnt and lgkmcnt, and its two halves finish "
              "at different times. The manuals for gfx10 and gfx11 still say that only zero "
              "shows it to be done.",
          .source = "The RDNA1 and RDNA2 manuals, 9.2.2; RDNA3 and RDNA3.5, 11.1.1",
          .example_target = "gfx1030",
          .example = "flat_load_dword v4, v[0:1]\n"
                     "flat_load_dword v5, v[2:3]\n"
                     "-s_waitcnt vmcnt(1) lgkmcnt(1)\n"
                     "+s_waitcnt vmcnt(0) lgkmcnt(0)\n"
                     "v_mul_f32 v6, v4, v4"},
         " is used after a wait that lets flat accesses stay in flight",
         "may still hold its old value",
         "flat load issued here"},
    [FAULT_VCCZ] = {{.id = "wait/vccz-scalar-load",
                     .families = GFX6 | GFX7,
                     .summary = "A branch tests VCCZ while a scalar load is pending",
                     .explanation =
                         "A scalar load corrupts the VCCZ bit when it lands. Wait for it, then "
                         "write VCC to itself to set the bit again.",
                     .source = WAIT_PASS,
                     .example_target = "gfx700",
                     .example = "s_load_dword s4, s[0:1], 0x0\n"
                                "v_cmp_eq_u32 vcc, 0, v0\n"
                                "+s_waitcnt lgkmcnt(0)\n"
                                "+s_mov_b64 vcc, vcc\n"
                                "s_cbranch_vccz done\n"
                                "done:\n"
                                "s_endpgm"},
                    "the branch tests VCCZ while a scalar load may corrupt it",
                    "may go the wrong way",
                    "scalar load issued here"},
    [FAULT_COPY_OVERLAP] =
        {{.id = "wait/lds-copy-overlap",
          .families = COPIES_TO_LDS,
          .summary = "LDS is accessed where a copy is still running",
          .explanation =
              "A copy between memory and LDS counts on vmcnt, asynccnt or tensorcnt, and "
              "is not ordered with the wave's LDS instructions. The two addresses are "
              "constants, or one register plus constants, and they overlap. Nor do two "
              "asynchronous loads write LDS in order.",
          .source = COPY_ORDER,
          .example_target = "gfx942",
          .example = "s_mov_b32 m0, 0x400\n"
                     "v_mov_b32 v2, 0x400\n"
                     "global_load_lds_dword v[0:1], off\n"
                     "+s_waitcnt vmcnt(0)\n"
                     "ds_read_b32 v3, v2"},
         "LDS is accessed before a copy of the same bytes is known to finish",
         "races with the copy",
         "copy issued here"},
    [FAULT_COPY_NEVER_AWAITED] =
        {{.id = "wait/lds-copy-never-awaited",
          .severity = SEVERITY_WARNING,
          .families = COPIES_TO_LDS,
          .summary = "LDS is read although no copy into it was ever waited for",
          .explanation = "The addresses cannot be compared, but on some path copies into LDS were "
                         "started and none has been waited for. Unless this reads other data, it "
                         "comes too early.",
          .source = COPY_ORDER,
          .example_target = "gfx942",
          .example = "global_load_lds_dword v[0:1], off\n"
                     "+s_waitcnt vmcnt(0)\n"
                     "ds_read_b32 v3, v2"},
         "LDS is read although no copy into it has been waited for",
         "may read the old contents",
         "copy issued here"},
    [FAULT_COPY_PENDING] =
        {{.id = "wait/lds-copy-pending",
          .severity = SEVERITY_WARNING,
          .opt_in = true,
          .families = COPIES_TO_LDS,
          .summary = "LDS is accessed while a copy that may overlap is running",
          .explanation = "The addresses cannot be compared. Double-buffered kernels do this on "
                         "purpose, so the rule suits code that should have no copy in flight while "
                         "it uses LDS.",
          .source = COPY_ORDER,
          .example_target = "gfx942",
          .example = "global_load_lds_dword v[0:1], off\n"
                     "global_load_lds_dword v[4:5], off\n"
                     "-s_waitcnt vmcnt(1)\n"
                     "+s_waitcnt vmcnt(0)\n"
                     "ds_read_b32 v3, v2"},
         "LDS is accessed while a copy that may overlap is unfinished",
         "may race with the copy",
         "copy issued here"},
    [FAULT_BARRIER] =
        {{.id = "wait/barrier-back-off",
          .severity = SEVERITY_WARNING,
          .families = GFX6 | GFX7 |
                      GFX8 | GFX900 | GFX908,
          .summary = "A memory access is in flight at a barrier that cannot back off",
          .explanation = "These processors cannot take a wave out of a barrier to handle an "
                         "exception, so a page fault of an access still in flight can hang the "
                         "work-group. It is an error with `xnack+`, where such faults are routine, "
                         "and otherwise a warning. LDS accesses are not counted.",
          .source = WAIT_PASS,
          .example_target = "gfx908",
          .example = "global_load_dword v4, v[0:1], off\n"
                     "+s_waitcnt vmcnt(0)\n"
                     "s_barrier"},
         "a memory access may be in flight at a barrier that cannot back off",
         "a page fault here can hang",
         "issued here"},
    [FAULT_LAST_EXPORT] =
        {{.id = "wait/store-before-last-export",
          .severity = SEVERITY_WARNING,
          .families = GFX10 | GFX11,
          .summary = "A store is not over by a shader's last position or primitive export",
          .explanation = "On gfx11 that export can free the work-group's part of the attribute "
                         "ring, so a late attribute store corrupts the next one's. On gfx10 and "
                         "gfx11, a shader that exports no parameters lets pixel shaders start "
                         "there, and they may miss its stores. It is a warning because the code "
                         "does not show who reads the store.",
          .source = "Mesa, ac_gpu_info.c, has_attr_ring_wait_bug, and ACO's README-ISA.md, \"RDNA "
                    "early rasterization\"",
          .example_target = "gfx1100",
          .example = "buffer_store_b128 v[4:7], v8, s[4:7], s2 idxen glc\n"
                     "+s_waitcnt_vscnt null, 0x0\n"
                     "exp pos0 v0, v1, v2, v3 done\n"
                     "s_endpgm"},
         "a store may be in flight at the last position or primitive export",
         "the next stage may start now",
         "stored here"},
    [FAULT_SYSTEM_STORE] =
        {{.id = "wait/system-scope-store",
          .severity = SEVERITY_WARNING,
          .families = GFX120,
          .disputed = "LLVM waits before a plain store of system scope, but emits the same "
                      "instruction with no wait for an atomic one",
          .summary = "A plain store of system scope issues while other accesses are in flight",
          .explanation = "LLVM waits for all vector and scalar memory before it, for an erratum "
                         "that it does not describe. A store that states an ordering is exempt.",
          .source = "LLVM 22, SIMemoryLegalizer.cpp, insertWaitsBeforeSystemScopeStore",
          .example_target = "gfx1200",
          .example = "global_store_b32 v[0:1], v2, off\n"
                     "+s_wait_storecnt 0x0\n"
                     "global_store_b32 v[4:5], v6, off scope:SCOPE_SYS"},
         "a store of system scope issues while an earlier access may be unfinished",
         "does not wait by itself",
         "issued here"},
    [FAULT_SCALAR_STORE] =
        {{.id = "wait/scalar-load-after-store",
          .severity = SEVERITY_WARNING,
          .families = GFX8 | GFX9 | GFX101,
          .summary = "A scalar load may overtake a scalar store to the same address",
          .explanation = "Scalar accesses finish in any order, and a nop does not help. Mesa saw "
                         "wrong results on gfx10; it is a warning because no source says that "
                         "earlier processors reorder accesses to one address. The two must use the "
                         "same registers, with offsets that overlap.",
          .source = "AMD's ISA manuals, \"Dependency Checking\" in the chapter on scalar memory; "
                    "Mesa, ACO's README-ISA.md",
          .example_target = "gfx1010:xnack-",
          .example = "s_store_dwordx2 s[4:5], s[0:1], 0x10\n"
                     "+s_waitcnt lgkmcnt(0)\n"
                     "s_load_dword s6, s[0:1], 0x14"},
         "a scalar load issues while a store to the same bytes may be unfinished",
         "may read the old value",
         "stored here"},
    [FAULT_SCALAR_INVALIDATE] =
        {{.id = "wait/scalar-invalidate",
          .severity = SEVERITY_WARNING,
          .families = GFX10_UP,
          .summary = "A scalar load may overtake an invalidate of the scalar cache",
          .explanation = "The scalar cache may reorder its instructions, so an invalidate is known "
                         "to be done only when lgkmcnt or kmcnt is zero. It is a warning because "
                         "the load may be of data that has not changed.",
          .source = "The RDNA1 and RDNA2 manuals, 7.4; the RDNA3 to RDNA4 and CDNA5 manuals, 8.2",
          .example_target = "gfx1100",
          .example = "s_dcache_inv\n"
                     "+s_waitcnt lgkmcnt(0)\n"
                     "s_load_b32 s4, s[0:1], 0x0"},
         "a scalar load issues while an invalidate of its cache may be unfinished",
         "may hit a stale cache line",
         "invalidate issued here"},
    [FAULT_TENSOR_DEPTH] =
        {{.id = "wait/tensor-depth",
          .severity = SEVERITY_WARNING,
          .families = GFX125,
          .summary = "More than 11 tensor copies may be in flight",
          .explanation = "LLVM waits for tensorcnt to fall to 10 before each tensor copy. It is a "
                         "warning because LLVM does not say what goes wrong.",
          .source = "LLVM after 22, the feature needs-tdm-drain",
          .example_target = "gfx1250",
          .example = "again:\n"
                     "+s_wait_tensorcnt 0xa\n"
                     "tensor_store_from_lds s[4:7], s[8:15]\n"
                     "s_sub_co_u32 s2, s2, 1\n"
                     "s_cbranch_scc0 again"},
         "a tensor copy issues while 11 others may be in flight",
         "one too many",
         "the latest of them"},
    [FAULT_INDEXED] = {{.id = "wait/indexed-register",
                        .severity = SEVERITY_WARNING,
                        .families = GFX_ALL,
                        .summary = "An indexed operand may reach a register that is being loaded",
                        .explanation = "The index in M0 is not a constant or a small range, and a "
                                       "load is pending on one of the 31 registers after the named "
                                       "one. Wait for it, or mask the index with `s_and_b32`.",
                        .source = "AMD's ISA manuals, \"Indexed VGPRs\" and `v_movrels_b32`",
                        .example_target = "gfx1030",
                        .example = "global_load_dword v6, v[0:1], off\n"
                                   "s_mov_b32 m0, s4\n"
                                   "+s_waitcnt vmcnt(0)\n"
                                   "v_movrels_b32 v2, v4"},
                       "an unknown index may reach a register whose load is pending",
                       "indexed from here",
                       "load issued here"},
    [FAULT_EXPERT_VALU] =
        {{.id = "hazard/expert-valu-memory",
          .families = GFX12,
          .summary = "In expert mode, a memory instruction overtakes a VALU instruction",
          .explanation = "With SCHED_MODE set to 2, a memory instruction or export does not wait "
                         "for a VALU instruction that writes its VGPRs, or reads one that it "
                         "writes. Wait on va_vdst. On gfx1250, only `--strict` reports a load onto "
                         "the inputs of a WMMA that has started, the address of a prefetch, or a "
                         "use after 32 instructions.",
          .source =
              "LLVM 22 and later, SIInsertWaitcnts.cpp; AMD's stinkytofu, InsertWaitAluPass.cpp",
          .example_target = "gfx1200",
          .example = EXPERT_MODE_ON "v_add_nc_u32 v1, 4, v0\n"
                                    "+s_wait_alu depctr_va_vdst(0)\n"
                                    "ds_load_b32 v2, v1"},
         " is used in expert mode before a VALU instruction is known to be done with it",
         "hardware does not wait here",
         "VALU instruction issued here"},
    [FAULT_EXPERT_SOURCE] =
        {{.id = "hazard/expert-memory-source",
          .families = GFX12,
          .summary =
              "In expert mode, a VGPR is overwritten before a memory instruction has read it",
          .explanation = "With SCHED_MODE set to 2, hardware does not hold back a write to a VGPR "
                         "that an earlier memory instruction has yet to read. Wait on vm_vsrc, or "
                         "for the access itself. On gfx1250, only `--strict` reports the address "
                         "of a prefetch, or a VALU write to the data of an LDS store.",
          .source = WAIT_PASS "; AMD's stinkytofu, InsertWaitAluPass.cpp",
          .example_target = "gfx1200",
          .example = EXPERT_MODE_ON "ds_load_b32 v2, v1\n"
                                    "+s_wait_alu depctr_vm_vsrc(0)\n"
                                    "v_mov_b32 v1, 0"},
         " is overwritten in expert mode before a memory instruction is known to have read it",
         "hardware does not wait here",
         "read some time after this issues"},
    [FAULT_VCCZ_STALE] =
        {{.id = "hazard/vccz-stale",
          .families = GFX6_TO_9,
          .summary = "A branch tests a VCCZ bit that may not match VCC",
          .explanation = "A write to `vcc_lo` or `vcc_hi` alone may not update VCCZ, and on gfx6 "
                         "and gfx7 a scalar load that lands corrupts it. Write VCC to itself "
                         "before the branch. On gfx8 and gfx9 only `--strict` reports a write by "
                         "the scalar ALU, which by the manuals does update the bit.",
          .source = WAIT_PASS "; the Vega and CDNA manuals, 3.9",
          .example_target = "gfx900",
          .example = "v_readfirstlane_b32 vcc_lo, v0\n"
                     "+s_mov_b64 vcc, vcc\n"
                     "s_cbranch_vccz done\n"
                     "done:\n"
                     "s_endpgm"},
         "the branch tests a VCCZ bit that may not match VCC",
         "may go the wrong way",
         "VCCZ is unreliable after this"},
    [FAULT_GDS_THEN_END] =
        {{.id = "hazard/gws-then-end",
          .severity = SEVERITY_WARNING,
          .families = GFX6_TO_9 | GFX10 | GFX11,
          .summary = "A wave ends straight after its wait for a GWS or ordered-count operation",
          .explanation = "Some instruction other than `s_endpgm` must follow that wait. It is a "
                         "warning because the manuals do not say what goes wrong. Before gfx11, "
                         "only a strict check reports it.",
          .source = "The RDNA3 and RDNA3.5 manuals, 13.4.1; " WAIT_PASS,
          .example_target = "gfx1100",
          .example = "ds_gws_sema_v gds\n"
                     "s_waitcnt lgkmcnt(0)\n"
                     "+s_nop 0\n"
                     "s_endpgm"},
         "the wave ends straight after its wait for a GWS or ordered-count operation",
         "needs an instruction before it",
         "issued here"},
};

const struct rule *wait_rule_at(size_t index)
{
    return index < FAULT_COUNT ? &wait_rules[index].rule : NULL;
}
