; expect: invalid
; why: The function is not the one of the library.
@text1 = constant [5 x i8] c"goat\00"

define i64 @src() {
  %r = call i64 @strlen(ptr @text1) nobuiltin
  ret i64 %r
}

define i64 @tgt() {
  ret i64 4
}

declare i64 @strlen(ptr)
