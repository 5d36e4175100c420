// A kernel in file-scope asm has more LDS in its metadata than in its descriptor.
// expect: state/metadata-mismatch
// for: gfx906:xnack-
#ifdef FAULT
#define LDS "1024"
#else
#define LDS "4096"
#endif

__asm(".text\n.type k,@function\nk:\nds_write_b8 v0, v0\ns_endpgm\n"
      ".rodata\n.p2align 6\n.amdhsa_kernel k\n"
      ".amdhsa_next_free_vgpr 1\n.amdhsa_next_free_sgpr 1\n"
      ".amdhsa_group_segment_fixed_size " LDS "\n.end_amdhsa_kernel\n"
      ".amdgpu_metadata\namdhsa.version: [1, 2]\namdhsa.kernels:\n"
      "  - .name: k\n    .symbol: k.kd\n    .group_segment_fixed_size: 4096\n"
      "    .kernarg_segment_size: 0\n    .kernarg_segment_align: 8\n"
      "    .private_segment_fixed_size: 0\n    .wavefront_size: 64\n    .sgpr_count: 1\n"
      "    .vgpr_count: 1\n    .max_flat_workgroup_size: 64\n.end_amdgpu_metadata\n.text\n");
