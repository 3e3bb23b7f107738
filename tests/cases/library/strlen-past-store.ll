; expect: valid
; why: A store to a private slot leaves a string as it is.
define i64 @src(ptr %p, ptr %q) {
  %a = alloca i8
  store i8 1, ptr %a
  %n = call i64 @strlen(ptr %p)
  store i8 0, ptr %q
  ret i64 %n
}

define i64 @tgt(ptr %p, ptr %q) {
  %n = call i64 @strlen(ptr %p)
  store i8 0, ptr %q
  ret i64 %n
}

declare i64 @strlen(ptr)
