; Position and parameter exports, which are not ordered with one another, in a loop.
; targets: gfx600 gfx700 gfx803 gfx900 gfx1010 gfx1030
; raises: wait/write-before-read
define amdgpu_vs void @vertex(ptr addrspace(4) inreg %table, i32 inreg %count, i32 %index) {
entry:
  %buffer = load ptr addrspace(8), ptr addrspace(4) %table
  br label %loop
loop:
  %n = phi i32 [ 0, %entry ], [ %next, %loop ]
  %xy = call <2 x float> @llvm.amdgcn.struct.ptr.buffer.load.format(ptr addrspace(8) %buffer, i32 %index, i32 0, i32 %n, i32 0)
  %x = extractelement <2 x float> %xy, i32 0
  %y = extractelement <2 x float> %xy, i32 1
  %z = fmul float %x, %y
  call void @llvm.amdgcn.exp(i32 32, i32 15, float %x, float %y, float %z, float %z, i1 0, i1 0)
  call void @llvm.amdgcn.exp(i32 13, i32 3, float %z, float %y, float poison, float poison, i1 0, i1 0)
  %next = add i32 %n, 8
  %more = icmp ult i32 %next, %count
  br i1 %more, label %loop, label %finish
finish:
  %w = fadd float %z, 1.0
  call void @llvm.amdgcn.exp(i32 12, i32 15, float %w, float %w, float 0.0, float 1.0, i1 1, i1 0)
  ret void
}
