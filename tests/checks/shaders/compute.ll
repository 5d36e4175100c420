; A loop through global, flat, LDS and scratch memory, with each class of VALU work and a call.
; targets: gfx1200 gfx1250
; raises: hazard/expert-valu-memory hazard/expert-memory-source
; spare: storecnt xcnt vm_vsrc s_setpc s_set_pc SCHED_MODE
; expert: gfx1200 gfx1250
@tile = internal addrspace(3) global [256 x float] poison

define float @fetch(ptr %from, float %scale) noinline {
  %x = load float, ptr %from
  %y = fmul float %x, %scale
  store float %y, ptr %from
  %z = fadd float %y, 1.0
  ret float %z
}

define amdgpu_kernel void @compute(ptr addrspace(1) %data, ptr %flat, i32 %count) {
entry:
  %private = alloca [16 x float], addrspace(5)
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %n = phi i32 [ %lane, %entry ], [ %next, %loop ]
  %sum = phi double [ 0.0, %entry ], [ %total, %loop ]
  %global = getelementptr float, ptr addrspace(1) %data, i32 %n
  %local = getelementptr float, ptr addrspace(3) @tile, i32 %n
  %slot = getelementptr float, ptr addrspace(5) %private, i32 %n
  %x = load float, ptr addrspace(1) %global
  %root = call float @llvm.amdgcn.sqrt(float %x)
  store float %root, ptr addrspace(3) %local
  store volatile float %x, ptr addrspace(5) %slot
  %first = load float, ptr addrspace(3) @tile
  %old = atomicrmw xchg ptr %flat, float %first syncscope("agent") monotonic
  %wide = fpext float %old to double
  %total = fadd double %sum, %wide
  %next = add i32 %n, 32
  %more = icmp ult i32 %next, %count
  br i1 %more, label %loop, label %finish
finish:
  %narrow = fptrunc double %total to float
  %fetched = call float @fetch(ptr %flat, float %narrow)
  %result = fadd float %fetched, %narrow
  store float %result, ptr addrspace(1) %global
  ret void
}
