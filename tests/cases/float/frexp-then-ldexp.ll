; expect: valid
; why: Scaling back restores a finite number.

define half @src(half noundef nofpclass(nan inf) %x) {
  %a = call {half, i32} @llvm.frexp.f16.i32(half %x)
  %f = extractvalue {half, i32} %a, 0
  %e = extractvalue {half, i32} %a, 1
  %r = call half @llvm.ldexp.f16.i32(half %f, i32 %e)
  ret half %r
}

define half @tgt(half noundef nofpclass(nan inf) %x) {
  ret half %x
}

declare {half, i32} @llvm.frexp.f16.i32(half)
declare half @llvm.ldexp.f16.i32(half, i32)
