; Every way in which compiled code leaves a function other than by returning.
target triple = "amdgcn-amd-amdhsa"

@handlers = addrspace(4) constant [3 x ptr] [ptr @double, ptr @fail, ptr @spin]

declare void @llvm.trap()
declare void @abort() noreturn

define i32 @double(i32 %x) noinline {
  %y = shl i32 %x, 1
  ret i32 %y
}

define i32 @forward(ptr inreg %callee, ptr addrspace(1) %p) {
  %x = load volatile i32, ptr addrspace(1) %p
  %y = tail call i32 %callee(i32 %x)
  ret i32 %y
}

define i32 @choose(ptr inreg %callee, i32 inreg %which, i32 %x) {
  switch i32 %which, label %never [i32 0, label %direct
                                   i32 1, label %pointer
                                   i32 2, label %table
                                   i32 3, label %stop]
direct:
  %a = tail call i32 @double(i32 %x)
  ret i32 %a
pointer:
  %b = tail call i32 %callee(i32 %x)
  ret i32 %b
table:
  %slot = getelementptr ptr, ptr addrspace(4) @handlers, i32 %which
  %handler = load ptr, ptr addrspace(4) %slot
  %c = tail call i32 %handler(i32 %x)
  ret i32 %c
stop:
  call void @abort()
  unreachable
never:
  unreachable
}

define i32 @fail(i32 %x) noinline {
  store volatile i32 %x, ptr addrspace(1) null
  call void @llvm.trap()
  unreachable
}

define i32 @spin(i32 %x) noinline {
  br label %again
again:
  store volatile i32 %x, ptr addrspace(1) null
  br label %again
}

define void @empty() {
  unreachable
}

define amdgpu_kernel void @dies(ptr addrspace(1) %p) {
  %x = load volatile i32, ptr addrspace(1) %p
  %y = call i32 @fail(i32 %x)
  unreachable
}

define amdgpu_kernel void @stops(ptr addrspace(1) %p, ptr addrspace(3) %local, i1 %bad) {
  br i1 %bad, label %never, label %done
never:
  %x = load volatile i32, ptr addrspace(3) %local
  store volatile i32 %x, ptr addrspace(1) %p
  %y = load volatile i32, ptr addrspace(3) %local
  unreachable
done:
  ret void
}

define amdgpu_kernel void @dispatch(ptr addrspace(1) %p, i32 %which) {
  %x = load volatile i32, ptr addrspace(1) %p
  %slot = getelementptr ptr, ptr addrspace(4) @handlers, i32 %which
  %handler = load ptr, ptr addrspace(4) %slot
  %y = call i32 %handler(i32 %x)
  store i32 %y, ptr addrspace(1) %p
  ret void
}
