; expect: invalid
; under bitwise-poison: invalid
; under dynamic-dependence: valid
; why: A float operation poisons the whole result, though its sign does not depend on the poison.

define i32 @src(float %x) {
  ret i32 0
}

define i32 @tgt(float %x) {
  %a = call float @llvm.fabs.f32(float %x)
  %n = bitcast float %a to i32
  %r = lshr i32 %n, 31
  ret i32 %r
}
