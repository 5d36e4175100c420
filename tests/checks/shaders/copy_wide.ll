; Loads to LDS of 12 and 16 bytes a lane.
; targets: gfx950
; raises: wait/lds-copy-overlap
@tile = internal addrspace(3) global [512 x float] poison

define amdgpu_kernel void @copy_wide(ptr addrspace(8) %buffer, ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr <4 x float>, ptr addrspace(1) %in, i32 %lane
  %last = getelementptr float, ptr addrspace(3) @tile, i32 252
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %from, ptr addrspace(3) @tile, i32 16, i32 0, i32 0)
  %a = load float, ptr addrspace(3) %last
  store float %a, ptr addrspace(1) %out
  call void @llvm.amdgcn.raw.ptr.buffer.load.lds(ptr addrspace(8) %buffer, ptr addrspace(3) @tile, i32 12, i32 %lane, i32 0, i32 0, i32 0)
  %b = load float, ptr addrspace(3) %last
  store float %b, ptr addrspace(1) %from
  ret void
}
