; expect: valid
; under bitwise-poison: valid
; under dynamic-dependence: valid
; why: A vile select poisons the whole result under every rule.

define i8 @src() {
  %r = select vile i1 poison, i8 7, i8 7
  ret i8 %r
}

define i8 @tgt() {
  ret i8 poison
}
