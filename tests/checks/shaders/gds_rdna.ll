; An ordered count, which from gfx10 on names a number of dwords, and global wave sync.
; targets: gfx1010 gfx1030 gfx1100
; raises: wait/ordered-gds
define amdgpu_cs float @gds(ptr addrspace(2) inreg %counter, ptr addrspace(3) %local, i32 %value) {
  %b = load i32, ptr addrspace(3) %local
  %c = call i32 @llvm.amdgcn.ds.ordered.add(ptr addrspace(2) %counter, i32 %value, i32 0, i32 0, i1 0, i32 16777216, i1 1, i1 1)
  %ab = add i32 %value, %b
  call void @llvm.amdgcn.ds.gws.init(i32 %ab, i32 0)
  call void @llvm.amdgcn.ds.gws.barrier(i32 %c, i32 1)
  %sum = add i32 %ab, %c
  %result = bitcast i32 %sum to float
  ret float %result
}
