; A ray intersection, a sample and a load in flight together.
; targets: gfx1013 gfx1030 gfx1100 gfx1150 gfx1200
; raises: wait/read-before-load
; spare: image_sample SCHED_MODE
; expert: gfx1200
define amdgpu_ps float @rays(<4 x i32> inreg %tree, <8 x i32> inreg %image, <4 x i32> inreg %sampler, ptr addrspace(1) %table, i32 %node, float %extent, <3 x float> %origin, <3 x float> %direction, <3 x float> %inverse) {
  %hit = call <4 x i32> @llvm.amdgcn.image.bvh.intersect.ray(i32 %node, float %extent, <3 x float> %origin, <3 x float> %direction, <3 x float> %inverse, <4 x i32> %tree)
  %texel = call float @llvm.amdgcn.image.sample.lz.2d(i32 1, float %extent, float %extent, <8 x i32> %image, <4 x i32> %sampler, i1 0, i32 0, i32 0)
  %scale = load float, ptr addrspace(1) %table
  %child = extractelement <4 x i32> %hit, i32 0
  %again = call <4 x i32> @llvm.amdgcn.image.bvh.intersect.ray(i32 %child, float %texel, <3 x float> %origin, <3 x float> %direction, <3 x float> %inverse, <4 x i32> %tree)
  %bits = extractelement <4 x i32> %again, i32 1
  %distance = bitcast i32 %bits to float
  %result = fmul float %distance, %scale
  ret float %result
}
