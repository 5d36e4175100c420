; A geometry shader that writes its ring, emits, and signals that it is done.
; targets: gfx600 gfx700 gfx803 gfx900 gfx1010 gfx1030
; raises: wait/gs-done
define amdgpu_gs void @geometry(ptr addrspace(8) inreg %ring, i32 inreg %wave, i32 %at) {
  %x = call float @llvm.amdgcn.raw.ptr.buffer.load(ptr addrspace(8) %ring, i32 %at, i32 0, i32 1)
  call void @llvm.amdgcn.raw.ptr.buffer.store(float %x, ptr addrspace(8) %ring, i32 %at, i32 64, i32 3)
  call void @llvm.amdgcn.s.sendmsg(i32 34, i32 %wave)
  %y = fadd float %x, 1.0
  call void @llvm.amdgcn.raw.ptr.buffer.store(float %y, ptr addrspace(8) %ring, i32 %at, i32 128, i32 3)
  call void @llvm.amdgcn.s.sendmsg(i32 50, i32 %wave)
  call void @llvm.amdgcn.s.sendmsg(i32 3, i32 %wave)
  ret void
}
