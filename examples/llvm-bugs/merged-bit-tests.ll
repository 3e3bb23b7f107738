; passes: instcombine
; The merged test uses its mask twice, and an undef bit in `%i` lets the two uses differ.
define i1 @has_both(i8 noundef %set, i8 %i, i8 noundef %j) {
  %bit.i = shl i8 1, %i
  %bit.j = shl i8 1, %j
  %at.i = and i8 %set, %bit.i
  %at.j = and i8 %set, %bit.j
  %has.i = icmp ne i8 %at.i, 0
  %has.j = icmp ne i8 %at.j, 0
  %both = and i1 %has.i, %has.j
  ret i1 %both
}
