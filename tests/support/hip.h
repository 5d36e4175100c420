/* HIP that Clang compiles without ROCm. */
#ifndef WAVELINT_TESTS_SUPPORT_HIP_H
#define WAVELINT_TESTS_SUPPORT_HIP_H

#define WITHOUT_ROCM "-nogpulib", "-nogpuinc"

/* It takes one line. */
#define HIP_HEAD "#define __global__ __attribute__((global))\n"

/* The load is on the second line of this, and its use on the third. WAIT mends it. */
#define HIP_KERNEL(use_comment)                                                                    \
    "__global__ void scale(float *p) { float v;\n"                                                 \
    "    asm volatile(\"global_load_dword %0, %1, off\\n\" WAIT : \"=v\"(v) : \"v\"(p));\n"        \
    "    *p = v * v;" use_comment "\n"                                                             \
    "}\n"

/* Its finding is on line 5. */
#define HIP_FAULTY HIP_HEAD "#define WAIT\n" HIP_KERNEL("")
#define HIP_MENDED HIP_HEAD "#define WAIT \"s_waitcnt vmcnt(0)\"\n" HIP_KERNEL("")

#endif
