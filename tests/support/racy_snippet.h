/* A snippet in which each wave reads what its neighbour wrote. It needs a work-group of 128. */
#ifndef WAVELINT_TESTS_SUPPORT_RACY_SNIPPET_H
#define WAVELINT_TESTS_SUPPORT_RACY_SNIPPET_H

#define RACE_TARGET "; wavelint: target=gfx900:xnack-\n"
#define RACE_HEAD "; wavelint: target=gfx900:xnack- workgroup=128\n"

/* Four lines, of which the third writes. */
#define RACE_WRITE                                                                                 \
    "v_lshlrev_b32 v1, 2, v0\nv_xor_b32 v2, 256, v1\nds_write_b32 v1, v0\ns_waitcnt lgkmcnt(0)\n"
#define RACE_READ "ds_read_b32 v3, v2\n"
#define RACE_TAIL "s_waitcnt lgkmcnt(0)\nglobal_store_dword v1, v3, s[0:1]\ns_endpgm\n"
#define RACE_BODY RACE_WRITE RACE_READ RACE_TAIL

#endif
