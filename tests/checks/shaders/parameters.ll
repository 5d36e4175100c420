; Parameter and direct loads from LDS, with waits embedded in them and in VINTERP.
; targets: gfx1100 gfx1150 gfx1200
; raises: wait/read-before-load hazard/expert-valu-memory hazard/expert-memory-source
; expert: gfx1200
define amdgpu_ps void @parameters(<8 x i32> inreg %image, <4 x i32> inreg %sampler, ptr addrspace(8) inreg %buffer, i32 inreg %primitive, float %i, float %j, i32 %at) {
  %p = call float @llvm.amdgcn.lds.param.load(i32 0, i32 0, i32 %primitive)
  %q = call float @llvm.amdgcn.lds.param.load(i32 1, i32 0, i32 %primitive)
  %u1 = call float @llvm.amdgcn.interp.inreg.p10(float %p, float %i, float %p)
  %u = call float @llvm.amdgcn.interp.inreg.p2(float %p, float %j, float %u1)
  %v1 = call float @llvm.amdgcn.interp.inreg.p10(float %q, float %i, float %q)
  %v = call float @llvm.amdgcn.interp.inreg.p2(float %q, float %j, float %v1)
  %limit = call float @llvm.amdgcn.raw.ptr.buffer.load(ptr addrspace(8) %buffer, i32 %at, i32 0, i32 0)
  %texel = call <4 x float> @llvm.amdgcn.image.sample.2d(i32 15, float %u, float %v, <8 x i32> %image, <4 x i32> %sampler, i1 0, i32 0, i32 0)
  %r = extractelement <4 x float> %texel, i32 0
  %a = extractelement <4 x float> %texel, i32 3
  %alive = fcmp ogt float %a, %limit
  call void @llvm.amdgcn.wqm.demote(i1 %alive)
  call void @llvm.amdgcn.raw.ptr.buffer.store(float %r, ptr addrspace(8) %buffer, i32 %at, i32 0, i32 0)
  call void @llvm.amdgcn.exp(i32 0, i32 15, float %r, float %a, float %v, float %u, i1 0, i1 0)
  %direct = call float @llvm.amdgcn.lds.direct.load(i32 %primitive)
  %h = call float @llvm.amdgcn.lds.param.load(i32 2, i32 1, i32 %primitive)
  %h1 = call float @llvm.amdgcn.interp.inreg.p10.f16(float %h, float %i, float %h, i1 0)
  %h2 = call half @llvm.amdgcn.interp.inreg.p2.f16(float %h, float %j, float %h1, i1 0)
  %wide = fpext half %h2 to float
  %sum = fadd float %direct, %wide
  call void @llvm.amdgcn.exp(i32 1, i32 15, float %sum, float 1.0, float 0.0, float 1.0, i1 1, i1 1)
  ret void
}
