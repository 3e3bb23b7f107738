define i8 @src(i8 noundef %x) {
  %next = add i8 %x, 1
  %r = xor i8 %next, 1
  ret i8 %r
}

define i8 @tgt(i8 noundef %x) {
entry:
  %slot = alloca i8
  %next = add nsw i8 %x, 1 ; the flag is new
  store i8 %next, ptr %slot
  br label %join
join:
  %p = phi ptr [ %slot, %entry ]
  %v = load i8, ptr %p
  %r = call i8 @flip(i8 %v)
  ret i8 %r
}

define i8 @flip(i8 %a) {
  %b = xor i8 %a, 1
  ret i8 %b
}
