; Instructions with DPP controls, SDWA selects, clamp, op_sel and source modifiers.

define i32 @dpp(i32 %a, i32 %b) {
  %shifted = call i32 @llvm.amdgcn.update.dpp.i32(i32 %a, i32 %b, i32 275, i32 10, i32 3, i1 false)
  %swapped = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %shifted, i32 177, i32 15, i32 15, i1 true)
  %sum = add i32 %swapped, %a
  ret i32 %sum
}

define i32 @bytes(i32 %a, i32 %b) {
  %high = ashr i32 %a, 24
  %moved = lshr i32 %b, 8
  %byte = and i32 %moved, 255
  %sum = add i32 %high, %byte
  ret i32 %sum
}

define i32 @clamped(i32 %a, i32 %b, i32 %c) {
  %sum = call i32 @llvm.uadd.sat.i32(i32 %a, i32 %b)
  %both = and i32 %sum, %b
  %either = xor i32 %both, %c
  %all = or i32 %either, %b
  ret i32 %all
}

define <2 x i16> @packed(<2 x i16> %a, <2 x i16> %b) {
  %plain = add <2 x i16> %a, %b
  %swapped = shufflevector <2 x i16> %plain, <2 x i16> poison, <2 x i32> <i32 1, i32 0>
  %product = mul <2 x i16> %swapped, %b
  ret <2 x i16> %product
}

define float @floats(float %a, float %b, half %c) {
  %size = call float @llvm.fabs.f32(float %a)
  %negated = fneg float %b
  %product = fmul float %size, %negated
  %wide = fpext half %c to float
  %sum = call float @llvm.fma.f32(float %product, float %wide, float %a)
  ret float %sum
}
