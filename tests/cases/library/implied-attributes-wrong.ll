; expect: invalid
; why: A read may block for ever.
define i32 @src(ptr %f) {
  %r = call i32 @fgetc(ptr %f)
  ret i32 %r
}

define i32 @tgt(ptr %f) {
  %r = call noundef i32 @fgetc(ptr noundef captures(none) %f) nounwind willreturn
  ret i32 %r
}

declare i32 @fgetc(ptr)
