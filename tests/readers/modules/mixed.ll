; Atomics, fences, a barrier, a divergent loop, calls, 16-bit values and an indexed vector.
target triple = "amdgcn-amd-amdhsa"

@shared = internal addrspace(3) global [64 x float] poison

declare float @outside(float)

define float @leaf(ptr %p, ptr addrspace(1) %h) noinline {
  %x = load float, ptr %p
  %y = load half, ptr addrspace(1) %h
  %z = fmul half %y, %y
  store half %z, ptr addrspace(1) %h
  %r = tail call float @outside(float %x)
  ret float %r
}

define i32 @exchange(ptr %p, i32 %v) {
  %pair = cmpxchg ptr %p, i32 0, i32 %v syncscope("agent-one-as") acq_rel acquire
  %old = extractvalue { i32, i1 } %pair, 0
  ret i32 %old
}

define amdgpu_kernel void @publish(ptr addrspace(1) %data, ptr addrspace(1) %flag, i32 %n) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = getelementptr float, ptr addrspace(3) @shared, i32 %id
  %mine = getelementptr <8 x float>, ptr addrspace(1) %data, i32 %id
  %vector = load <8 x float>, ptr addrspace(1) %mine
  %x = extractelement <8 x float> %vector, i32 %n
  store float %x, ptr addrspace(3) %slot
  fence syncscope("workgroup") release, !mmra !0
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire, !mmra !0
  %first = load float, ptr addrspace(3) @shared
  br label %spin
spin:
  %sum = phi float [ %first, %entry ], [ %next, %spin ]
  %next = fadd float %sum, 1.5
  %seen = load atomic i32, ptr addrspace(1) %flag syncscope("agent") acquire, align 4
  %again = icmp ult i32 %seen, %id
  br i1 %again, label %spin, label %done
done:
  %generic = addrspacecast ptr addrspace(1) %data to ptr
  %y = call float @leaf(ptr %generic, ptr addrspace(1) %flag)
  %z = fdiv float %y, %next
  store float %z, ptr addrspace(1) %mine
  fence syncscope("agent") release
  %old = atomicrmw add ptr addrspace(1) %flag, i32 %id syncscope("agent") monotonic
  store atomic i32 %old, ptr addrspace(1) %data seq_cst, align 4
  ret void
}

!0 = !{!"amdgpu-synchronize-as", !"local"}
