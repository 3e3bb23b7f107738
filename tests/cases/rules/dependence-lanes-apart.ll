; expect: valid
; under dynamic-dependence: valid
; under bitwise-poison: valid
; why: Each lane that changes is poison, though no two values of the poison change all three.

define <3 x i1> @src() {
  %x = add i8 poison, 0
  %one = insertelement <3 x i8> zeroinitializer, i8 %x, i32 0
  %all = shufflevector <3 x i8> %one, <3 x i8> zeroinitializer, <3 x i32> zeroinitializer
  %r = icmp eq <3 x i8> %all, <i8 3, i8 5, i8 9>
  ret <3 x i1> %r
}

define <3 x i1> @tgt() {
  ret <3 x i1> poison
}
