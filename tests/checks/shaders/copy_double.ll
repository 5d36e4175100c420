; Double buffering: one tile is read while the other is being filled.
; targets: gfx900 gfx90a gfx942 gfx950 gfx1030
; raises: wait/lds-copy-pending
@even = internal addrspace(3) global [64 x float] poison
@odd = internal addrspace(3) global [64 x float] poison

define amdgpu_kernel void @copy_double(ptr addrspace(8) %buffer, ptr addrspace(1) %out, i32 %size) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %in_even = getelementptr float, ptr addrspace(3) @even, i32 %lane
  %in_odd = getelementptr float, ptr addrspace(3) @odd, i32 %lane
  call void @llvm.amdgcn.raw.ptr.buffer.load.lds(ptr addrspace(8) %buffer, ptr addrspace(3) @even, i32 4, i32 %lane, i32 0, i32 0, i32 0)
  br label %loop
loop:
  %at = phi i32 [ 256, %entry ], [ %next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %both, %loop ]
  call void @llvm.amdgcn.raw.ptr.buffer.load.lds(ptr addrspace(8) %buffer, ptr addrspace(3) @odd, i32 4, i32 %lane, i32 %at, i32 0, i32 0)
  %a = load float, ptr addrspace(3) %in_even
  %one = fadd float %sum, %a
  %next = add i32 %at, 512
  call void @llvm.amdgcn.raw.ptr.buffer.load.lds(ptr addrspace(8) %buffer, ptr addrspace(3) @even, i32 4, i32 %lane, i32 %next, i32 0, i32 0)
  %b = load float, ptr addrspace(3) %in_odd
  %both = fadd float %one, %b
  %more = icmp ult i32 %next, %size
  br i1 %more, label %loop, label %finish
finish:
  store float %both, ptr addrspace(1) %out
  ret void
}
