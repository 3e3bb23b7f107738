; expect: valid
; why: Where the conversion is not poison, it only drops the fraction.

define float @src(float %x) {
  %a = fptosi float %x to i32
  %b = sitofp i32 %a to float
  %r = call float @llvm.fabs.f32(float %b)
  ret float %r
}

define float @tgt(float %x) {
  %a = call float @llvm.trunc.f32(float %x)
  %r = call float @llvm.fabs.f32(float %a)
  ret float %r
}

declare float @llvm.fabs.f32(float)
declare float @llvm.trunc.f32(float)
