; passes: instcombine
; The copy becomes one `i16` load, so poison in the second byte takes over the first.
define void @send(ptr noalias %buffer, ptr noalias %to, i8 %payload) {
  %second = getelementptr i8, ptr %buffer, i64 1
  store i8 7, ptr %buffer
  store i8 %payload, ptr %second
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %buffer, i64 2, i1 false)
  ret void
}
