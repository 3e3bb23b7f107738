; expect: valid
; under select=branch branch=deferred: valid
; under select=branch branch=either: invalid
; under select-as-branch: valid
; under bitwise-poison: invalid
; under dynamic-dependence: invalid
; under select=any poison=bitwise: valid
; under select=any poison=dependence: valid
; why: A select of equal arms on poison is poison only under some rules.

define i8 @src() {
  %r = select i1 poison, i8 7, i8 7
  ret i8 %r
}

define i8 @tgt() {
  ret i8 poison
}
