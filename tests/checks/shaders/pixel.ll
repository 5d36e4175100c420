; VINTRP, a kill, samples in whole-quad mode among plain loads, and exports whose registers are reused.
; targets: gfx600 gfx700 gfx803 gfx900 gfx1010 gfx1030
; raises: wait/read-before-load wait/exec-before-export
define amdgpu_ps void @pixel(<8 x i32> inreg %image, <4 x i32> inreg %sampler, ptr addrspace(8) inreg %buffer, i32 inreg %primitive, float %i, float %j, i32 %at) {
  %u1 = call float @llvm.amdgcn.interp.p1(float %i, i32 0, i32 0, i32 %primitive)
  %u = call float @llvm.amdgcn.interp.p2(float %u1, float %j, i32 0, i32 0, i32 %primitive)
  %v = call float @llvm.amdgcn.interp.mov(i32 2, i32 1, i32 0, i32 %primitive)
  %limit = call float @llvm.amdgcn.raw.ptr.buffer.load(ptr addrspace(8) %buffer, i32 %at, i32 0, i32 0)
  %texel = call <4 x float> @llvm.amdgcn.image.sample.2d(i32 15, float %u, float %v, <8 x i32> %image, <4 x i32> %sampler, i1 0, i32 0, i32 0)
  %fetched = call float @llvm.amdgcn.image.load.2d(i32 1, i32 %at, i32 %at, <8 x i32> %image, i32 0, i32 0)
  %r = extractelement <4 x float> %texel, i32 0
  %a = extractelement <4 x float> %texel, i32 3
  %alive = fcmp ogt float %a, %limit
  call void @llvm.amdgcn.kill(i1 %alive)
  %second = call float @llvm.amdgcn.image.sample.2d(i32 1, float %r, float %fetched, <8 x i32> %image, <4 x i32> %sampler, i1 0, i32 0, i32 0)
  call void @llvm.amdgcn.exp(i32 0, i32 15, float %r, float %a, float %second, float %u, i1 0, i1 0)
  %dark = fcmp olt float %second, 0.5
  br i1 %dark, label %brighten, label %finish
brighten:
  %extra = call float @llvm.amdgcn.raw.ptr.buffer.load(ptr addrspace(8) %buffer, i32 %at, i32 16, i32 0)
  br label %finish
finish:
  %colour = phi float [ %extra, %brighten ], [ %r, %0 ]
  call void @llvm.amdgcn.exp(i32 1, i32 15, float %colour, float 1.0, float 0.0, float 1.0, i1 1, i1 1)
  ret void
}
