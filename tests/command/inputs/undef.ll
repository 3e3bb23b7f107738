define i1 @src(i1 %x) {
  %zero = and i1 %x, false
  ret i1 %zero
}

define i1 @tgt(i1 %x) {
  %not = xor i1 %x, true
  %zero = and i1 %x, %not
  ret i1 %zero
}
