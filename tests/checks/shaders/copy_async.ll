; Asynchronous and tensor copies in both directions. The program places these waits, not LLVM.
; targets: gfx1250
; raises: wait/lds-copy-overlap wait/lds-copy-never-awaited
; spare: va_vdst(2)
; expert: gfx1250
@tile = internal addrspace(3) global [1024 x i32] poison

define amdgpu_kernel void @copy_async(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr <4 x i32>, ptr addrspace(1) %in, i32 %lane
  %first = getelementptr <4 x i32>, ptr addrspace(3) @tile, i32 %lane
  call void @llvm.amdgcn.global.load.async.to.lds.b128(ptr addrspace(1) %from, ptr addrspace(3) %first, i32 0, i32 0)
  call void @llvm.amdgcn.global.load.async.to.lds.b64(ptr addrspace(1) %from, ptr addrspace(3) %first, i32 2048, i32 0)
  call void @llvm.amdgcn.s.wait.asynccnt(i16 1)
  %a = load volatile i32, ptr addrspace(3) %first
  call void @llvm.amdgcn.s.wait.asynccnt(i16 0)
  call void @llvm.amdgcn.global.store.async.from.lds.b32(ptr addrspace(1) %out, ptr addrspace(3) %first, i32 2048, i32 0)
  call void @llvm.amdgcn.s.wait.asynccnt(i16 0)
  %second = getelementptr i8, ptr addrspace(3) %first, i32 2048
  store volatile i32 %a, ptr addrspace(3) %second
  ret void
}

define amdgpu_kernel void @copy_tensor(ptr addrspace(1) %out, <4 x i32> %place, <8 x i32> %shape) {
  call void @llvm.amdgcn.tensor.load.to.lds.d2(<4 x i32> %place, <8 x i32> %shape, i32 0)
  call void @llvm.amdgcn.s.wait.tensorcnt(i16 0)
  %a = load volatile i32, ptr addrspace(3) @tile
  store i32 %a, ptr addrspace(1) %out
  call void @llvm.amdgcn.tensor.store.from.lds.d2(<4 x i32> %place, <8 x i32> %shape, i32 0)
  ret void
}
