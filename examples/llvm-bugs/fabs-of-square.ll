; passes: instcombine
; The `fabs` is dropped, but the two uses of a value with an undef sign can have a negative product.
define half @size_of_square(half %x) {
  %square = fmul nnan half %x, %x
  %size = call half @llvm.fabs.f16(half %square)
  ret half %size
}
