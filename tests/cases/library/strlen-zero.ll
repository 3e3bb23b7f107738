; expect: valid
; why: A length is 0 exactly if the first byte is.
define i1 @src(ptr %p) {
  %n = call i64 @strlen(ptr %p)
  %r = icmp eq i64 %n, 0
  ret i1 %r
}

define i1 @tgt(ptr %p) {
  %b = load i8, ptr %p
  %r = icmp eq i8 %b, 0
  ret i1 %r
}

declare i64 @strlen(ptr)
