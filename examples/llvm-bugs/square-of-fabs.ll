; passes: instcombine
; The `fabs` is dropped, but it is what makes two uses of a value with an undef sign agree.
define half @square(half %x) {
  %size = call half @llvm.fabs.f16(half %x)
  %square = fmul half %size, %size
  ret half %square
}
