; wish: valid
; expect: valid
; under bitwise-poison: valid
; under dynamic-dependence: valid
; under overflow-undef: valid
; why: A private stack slot holds poison as a register does; storing there observes nothing.

define i32 @src(i1 noundef %c, i32 noundef %n) {
  %next = add nsw i32 %n, 1
  %r = select i1 %c, i32 %next, i32 0
  ret i32 %r
}

define i32 @tgt(i1 noundef %c, i32 noundef %n) {
  %slot = alloca i32
  %next = add nsw i32 %n, 1
  store i32 %next, ptr %slot
  %back = load i32, ptr %slot
  %r = select i1 %c, i32 %back, i32 0
  ret i32 %r
}
