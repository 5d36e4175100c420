; GDS atomics beside LDS, an ordered count and global wave sync.
; targets: gfx600 gfx700 gfx803 gfx900
; raises: wait/ordered-gds
; spare: expcnt
define amdgpu_cs float @gds(ptr addrspace(2) inreg %counter, ptr addrspace(2) %global, ptr addrspace(3) %local, i32 %value) {
  %b = load i32, ptr addrspace(3) %local
  %a = atomicrmw add ptr addrspace(2) %global, i32 %value syncscope("wavefront") monotonic
  %c = call i32 @llvm.amdgcn.ds.ordered.add(ptr addrspace(2) %counter, i32 %value, i32 0, i32 0, i1 0, i32 0, i1 1, i1 1)
  %ab = add i32 %a, %b
  call void @llvm.amdgcn.ds.gws.init(i32 %ab, i32 0)
  call void @llvm.amdgcn.ds.gws.barrier(i32 %c, i32 1)
  %sum = add i32 %ab, %c
  %result = bitcast i32 %sum to float
  ret float %result
}
