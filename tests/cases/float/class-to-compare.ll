; expect: valid
; why: Mask 516 is the two infinities.

define i1 @src(double %x) {
  %r = call i1 @llvm.is.fpclass.f64(double %x, i32 516)
  ret i1 %r
}

define i1 @tgt(double %x) {
  %a = call double @llvm.fabs.f64(double %x)
  %r = fcmp oeq double %a, 0x7FF0000000000000
  ret i1 %r
}

declare i1 @llvm.is.fpclass.f64(double, i32)
declare double @llvm.fabs.f64(double)
