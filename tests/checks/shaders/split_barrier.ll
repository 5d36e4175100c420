; The SCC result of a barrier signal, read before and after the barrier's own wait.
; targets: gfx1200 gfx1250
; raises: wait/read-before-load
; spare: vm_vsrc
; expert: gfx1200 gfx1250
define amdgpu_kernel void @split_barrier(ptr addrspace(1) %out, i32 %a, i32 %b) {
  %early = call i1 @llvm.amdgcn.s.barrier.signal.isfirst(i32 -1)
  br i1 %early, label %lead, label %meet
lead:
  store i32 %a, ptr addrspace(1) %out
  br label %meet
meet:
  call void @llvm.amdgcn.s.barrier.wait(i16 -1)
  %late = call i1 @llvm.amdgcn.s.barrier.signal.isfirst(i32 -1)
  call void @llvm.amdgcn.s.barrier.wait(i16 -1)
  %state = call i32 @llvm.amdgcn.s.get.barrier.state(i32 -1)
  %chosen = select i1 %late, i32 %state, i32 %b
  store i32 %chosen, ptr addrspace(1) %out
  ret void
}
