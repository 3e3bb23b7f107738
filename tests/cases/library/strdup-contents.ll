; expect: valid
; why: The copy holds the same bytes.
@text1 = constant [5 x i8] c"goat\00"

define i8 @src() {
  %p = call ptr @strdup(ptr @text1)
  %q = getelementptr i8, ptr %p, i64 1
  %r = load i8, ptr %q
  ret i8 %r
}

define i8 @tgt() {
  ret i8 111
}

declare ptr @strdup(ptr)
