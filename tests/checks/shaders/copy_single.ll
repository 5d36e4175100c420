; Buffer and global loads to LDS of each small size, read back at once.
; targets: gfx900 gfx908 gfx90a gfx942 gfx950 gfx1010 gfx1030
; raises: wait/lds-copy-overlap wait/lds-copy-never-awaited
; spare: vscnt global_load
@tile = internal addrspace(3) global [256 x float] poison

define amdgpu_kernel void @copy_single(ptr addrspace(8) %buffer, ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr float, ptr addrspace(3) @tile, i32 %lane
  %from = getelementptr float, ptr addrspace(1) %in, i32 %lane
  call void @llvm.amdgcn.raw.ptr.buffer.load.lds(ptr addrspace(8) %buffer, ptr addrspace(3) @tile, i32 4, i32 %lane, i32 0, i32 0, i32 0)
  %a = load float, ptr addrspace(3) %mine
  store volatile float %a, ptr addrspace(1) %in
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %from, ptr addrspace(3) @tile, i32 2, i32 0, i32 0)
  %b = load float, ptr addrspace(3) @tile
  store float %b, ptr addrspace(1) %from
  call void @llvm.amdgcn.struct.ptr.buffer.load.lds(ptr addrspace(8) %buffer, ptr addrspace(3) @tile, i32 1, i32 %lane, i32 0, i32 0, i32 16, i32 0)
  %fifth = getelementptr float, ptr addrspace(3) @tile, i32 4
  %c = load float, ptr addrspace(3) %fifth
  store float %c, ptr addrspace(1) %out
  ret void
}
