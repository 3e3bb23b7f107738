; Regrouping a sum is fine, but the `nsw` flags do not carry over.

define i8 @src(i8 %x, i8 %y, i8 %z) {
  %xy = add nsw i8 %x, %y
  %sum = add nsw i8 %xy, %z
  ret i8 %sum
}

define i8 @tgt(i8 %x, i8 %y, i8 %z) {
  %yz = add nsw i8 %y, %z
  %sum = add nsw i8 %x, %yz
  ret i8 %sum
}
