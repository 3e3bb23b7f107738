declare i8 @next()

define i1 @src() {
  %n = call noundef i8 @next()
  %small = icmp slt i8 %n, 5
  ret i1 %small
}

define i1 @tgt() {
  %n = call noundef i8 @next()
  %small = icmp sle i8 %n, 5
  ret i1 %small
}
