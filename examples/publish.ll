; Writes a result, waits until the consumer's slot is free, then publishes the result.
define amdgpu_kernel void @publish(ptr addrspace(1) %data, ptr addrspace(1) %busy, ptr addrspace(1) %ready) {
entry:
  store i32 42, ptr addrspace(1) %data
  br label %spin

spin:
  %taken = load atomic i32, ptr addrspace(1) %busy syncscope("agent") monotonic, align 4
  %free = icmp eq i32 %taken, 0
  br i1 %free, label %done, label %spin

done:
  store atomic i32 1, ptr addrspace(1) %ready syncscope("agent") release, align 4
  ret void
}
