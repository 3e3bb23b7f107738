; passes: memcpyopt
; The store fills the byte between the fields with undef. The copy that replaces it may put poison there.
define void @assign(ptr noalias %from, ptr noalias %to) {
  %pair = load { i8, i16 }, ptr %from
  store { i8, i16 } %pair, ptr %to
  ret void
}
