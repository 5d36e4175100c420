; s_memtime among scalar loads, and a branch on VCCZ.
; targets: gfx600 gfx700 gfx803 gfx900 gfx90a gfx942 gfx950 gfx1010 gfx1030
; raises: wait/read-before-load
define amdgpu_kernel void @clock(ptr addrspace(1) %out, float %limit) {
  %start = call i64 @llvm.amdgcn.s.memtime()
  %slow = fcmp ogt float %limit, 2.0
  br i1 %slow, label %measure, label %finish
measure:
  %end = call i64 @llvm.amdgcn.s.memtime()
  %taken = sub i64 %end, %start
  store i64 %taken, ptr addrspace(1) %out
  br label %finish
finish:
  ret void
}
