; expect: valid
; why: Looking for 0 finds the end.
define ptr @src(ptr %p) {
  %r = call ptr @strchr(ptr %p, i32 256)
  ret ptr %r
}

define ptr @tgt(ptr %p) {
  %n = call i64 @strlen(ptr %p)
  %r = getelementptr inbounds i8, ptr %p, i64 %n
  ret ptr %r
}

declare i64 @strlen(ptr)
declare ptr @strchr(ptr, i32)
