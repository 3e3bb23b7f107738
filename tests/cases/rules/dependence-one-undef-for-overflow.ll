; expect: valid
; under poison=dependence overflow=undef: invalid
; under poison=dependence overflow=undef undef=once: invalid
; why: A too-wide shift gives one undef, which does not change with whether a flag is broken too.

define i8 @src() {
  %r = shl nsw i8 poison, 8
  ret i8 %r
}

define i8 @tgt() {
  ret i8 poison
}
