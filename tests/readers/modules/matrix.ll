; A chain of MFMA instructions between loads and a store.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @chain(ptr addrspace(1) %p, ptr addrspace(3) %q, float %b) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr <4 x float>, ptr addrspace(1) %p, i32 %id
  %c = load <4 x float>, ptr addrspace(1) %mine
  %a = load float, ptr addrspace(3) %q
  %d = call <4 x float> @llvm.amdgcn.mfma.f32.4x4x1f32(float %a, float %b, <4 x float> %c, i32 0, i32 0, i32 0)
  %e = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x4f32(float %b, float %a, <4 x float> %d, i32 0, i32 0, i32 0)
  %f = fadd <4 x float> %e, %c
  store <4 x float> %f, ptr addrspace(1) %mine
  ret void
}
