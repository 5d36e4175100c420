; Fences of each ordering among relaxed atomics, barriers, branches and loops. intent_test compiles
; this once for each scope, in place of "agent".
target triple = "amdgcn-amd-amdhsa"

declare i32 @llvm.amdgcn.workitem.id.x()
declare void @llvm.amdgcn.s.barrier()

define amdgpu_kernel void @publish(ptr addrspace(1) %data, ptr addrspace(1) %flag) {
  store i32 7, ptr addrspace(1) %data
  fence syncscope("agent") release
  store atomic i32 1, ptr addrspace(1) %flag syncscope("agent") monotonic, align 4
  ret void
}

define amdgpu_kernel void @consume(ptr addrspace(1) %data, ptr addrspace(1) %flag) {
entry:
  br label %poll
poll:
  %seen = load atomic i32, ptr addrspace(1) %flag syncscope("agent") monotonic, align 4
  %unset = icmp eq i32 %seen, 0
  br i1 %unset, label %poll, label %done
done:
  fence syncscope("agent") acquire
  %value = load i32, ptr addrspace(1) %data
  store i32 %value, ptr addrspace(1) %flag
  ret void
}

define amdgpu_kernel void @count(ptr addrspace(1) %data, ptr addrspace(1) %other, ptr addrspace(1) %counter) {
  store i32 7, ptr addrspace(1) %data
  fence syncscope("agent") release
  %old = atomicrmw add ptr addrspace(1) %counter, i32 1 syncscope("agent") monotonic
  fence syncscope("agent") acquire
  %value = load i32, ptr addrspace(1) %other
  store i32 %value, ptr addrspace(1) %data
  ret void
}

define amdgpu_kernel void @arrive(ptr addrspace(1) %data, ptr addrspace(1) %counter) {
  %old = atomicrmw add ptr addrspace(1) %counter, i32 1 syncscope("agent") monotonic
  fence syncscope("agent") acquire
  %value = load i32, ptr addrspace(1) %data
  store i32 %value, ptr addrspace(1) %counter
  ret void
}

define amdgpu_kernel void @exchange(ptr addrspace(1) %data, ptr addrspace(1) %other, ptr addrspace(1) %flag) {
  %seen = load atomic i32, ptr addrspace(1) %flag syncscope("agent") monotonic, align 4
  store i32 %seen, ptr addrspace(1) %data
  fence syncscope("agent") acq_rel
  store atomic i32 1, ptr addrspace(1) %flag syncscope("agent") monotonic, align 4
  %value = load i32, ptr addrspace(1) %other
  store i32 %value, ptr addrspace(1) %data
  ret void
}

define amdgpu_kernel void @dekker(ptr addrspace(1) %data, ptr addrspace(1) %own, ptr addrspace(1) %other) {
  store i32 7, ptr addrspace(1) %data
  store atomic i32 1, ptr addrspace(1) %own syncscope("agent") monotonic, align 4
  fence syncscope("agent") seq_cst
  %seen = load atomic i32, ptr addrspace(1) %other syncscope("agent") monotonic, align 4
  %at = getelementptr i32, ptr addrspace(1) %data, i32 %seen
  %value = load i32, ptr addrspace(1) %at
  store i32 %value, ptr addrspace(1) %data
  ret void
}

define amdgpu_kernel void @rounds(ptr addrspace(1) %data, ptr addrspace(1) %other, i32 %count) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(1) %data, i32 %id
  %next = getelementptr i32, ptr addrspace(1) %other, i32 %id
  br label %round
round:
  %i = phi i32 [0, %entry], [%j, %round]
  %sum = phi i32 [0, %entry], [%value, %round]
  store i32 %sum, ptr addrspace(1) %own
  fence syncscope("agent") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("agent") acquire
  %value = load i32, ptr addrspace(1) %next
  %j = add i32 %i, 1
  %again = icmp ult i32 %j, %count
  br i1 %again, label %round, label %done
done:
  ret void
}

; Each fence is alone in its block, and only some paths have it.
define amdgpu_kernel void @sometimes(ptr addrspace(1) %data, ptr addrspace(1) %flag, i32 %choice) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(1) %data, i32 %id
  store i32 7, ptr addrspace(1) %own
  %releases = icmp eq i32 %choice, 0
  br i1 %releases, label %release, label %signal
release:
  fence syncscope("agent") release
  br label %signal
signal:
  %seen = atomicrmw xchg ptr addrspace(1) %flag, i32 %id syncscope("agent") monotonic
  %acquires = icmp eq i32 %seen, %id
  br i1 %acquires, label %acquire, label %read
acquire:
  fence syncscope("agent") acquire
  br label %read
read:
  %value = load i32, ptr addrspace(1) %own
  store i32 %value, ptr addrspace(1) %flag
  ret void
}

define i32 @called(ptr %data, ptr %flag) {
  store i32 7, ptr %data
  fence syncscope("agent") release
  %old = atomicrmw xchg ptr %flag, i32 1 syncscope("agent") monotonic
  fence syncscope("agent") acquire
  ret i32 %old
}
