; expect: invalid
; under undef-once: valid
; under no-undef: invalid
; why: Two reads of one uninitialized byte agree, whatever their sizes and offsets.

define i8 @src(i1 noundef %c) {
  ret i8 0
}

define i8 @tgt(i1 noundef %c) {
  %slot = alloca i16
  %wide = load i16, ptr %slot
  %i = zext i1 %c to i16
  %at = getelementptr i8, ptr %slot, i16 %i
  %byte = load i8, ptr %at
  %by = shl i16 %i, 3
  %moved = lshr i16 %wide, %by
  %same = trunc i16 %moved to i8
  %r = xor i8 %byte, %same
  ret i8 %r
}
