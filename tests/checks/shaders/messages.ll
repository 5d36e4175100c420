; Messages that return a value.
; targets: gfx1100 gfx1150 gfx1200 gfx1250
; raises: wait/read-before-load
; spare: vscnt storecnt xcnt vm_vsrc
; expert: gfx1200 gfx1250
define amdgpu_kernel void @messages(ptr addrspace(1) %out) {
  %doorbell = call i32 @llvm.amdgcn.s.sendmsg.rtn.i32(i32 128)
  store volatile i32 %doorbell, ptr addrspace(1) %out
  %time = call i64 @llvm.amdgcn.s.sendmsg.rtn.i64(i32 131)
  store volatile i64 %time, ptr addrspace(1) %out
  ret void
}
