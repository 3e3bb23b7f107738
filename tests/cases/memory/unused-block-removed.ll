; expect: valid
declare ptr @malloc(i64)
define i1 @src() {
  %p = call ptr @malloc(i64 16)
  %address = ptrtoint ptr %p to i64
  %got = icmp ne i64 %address, 0
  ret i1 %got
}
define i1 @tgt() {
  ret i1 true
}
