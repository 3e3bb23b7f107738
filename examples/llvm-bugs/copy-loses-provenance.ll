; passes: sroa
; The copies become an `i64` load and store, and an integer has no provenance.
define void @relay(ptr noalias %from, ptr noalias %to, ptr noundef %pointer) {
  %slot = alloca i64
  store ptr %pointer, ptr %from
  call void @llvm.memcpy.p0.p0.i64(ptr %slot, ptr %from, i64 8, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %slot, i64 8, i1 false)
  ret void
}
