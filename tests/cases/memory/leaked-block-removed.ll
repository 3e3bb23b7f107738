; expect: invalid
declare ptr @malloc(i64)
define i64 @src() {
  %p = call ptr @malloc(i64 16)
  %address = ptrtoint ptr %p to i64
  ret i64 %address
}
define i64 @tgt() {
  ret i64 poison
}
