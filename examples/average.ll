; The average of two unsigned numbers needs no wider type.

define i32 @src(i32 noundef %x, i32 noundef %y) {
  %wide.x = zext i32 %x to i64
  %wide.y = zext i32 %y to i64
  %sum = add i64 %wide.x, %wide.y
  %half = lshr i64 %sum, 1
  %average = trunc i64 %half to i32
  ret i32 %average
}

define i32 @tgt(i32 noundef %x, i32 noundef %y) {
  %common = and i32 %x, %y
  %different = xor i32 %x, %y
  %half = lshr i32 %different, 1
  %average = add nuw i32 %common, %half
  ret i32 %average
}
