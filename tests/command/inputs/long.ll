define i8 @src() {
  %other0 = add i8 0, 1
  %other1 = add i8 1, 1
  %other2 = add i8 2, 1
  %other3 = add i8 3, 1
  %other4 = add i8 4, 1
  %other5 = add i8 5, 1
  %other6 = add i8 6, 1
  %other7 = add i8 7, 1
  %other8 = add i8 8, 1
  %other9 = add i8 9, 1
  %big = mul i8 100, 2
  %other10 = add i8 10, 1
  %other11 = add i8 11, 1
  %other12 = add i8 12, 1
  %other13 = add i8 13, 1
  %other14 = add i8 14, 1
  %other15 = add i8 15, 1
  %other16 = add i8 16, 1
  %other17 = add i8 17, 1
  %other18 = add i8 18, 1
  %other19 = add i8 19, 1
  %r = sub i8 %big, %other3
  %other20 = add i8 20, 1
  %other21 = add i8 21, 1
  %other22 = add i8 22, 1
  %other23 = add i8 23, 1
  %other24 = add i8 24, 1
  %other25 = add i8 25, 1
  %other26 = add i8 26, 1
  %other27 = add i8 27, 1
  %other28 = add i8 28, 1
  %other29 = add i8 29, 1
  ret i8 %r
}

define i8 @tgt() {
  %other0 = add i8 0, 1
  %other1 = add i8 1, 1
  %other2 = add i8 2, 1
  %other3 = add i8 3, 1
  %other4 = add i8 4, 1
  %other5 = add i8 5, 1
  %other6 = add i8 6, 1
  %other7 = add i8 7, 1
  %other8 = add i8 8, 1
  %other9 = add i8 9, 1
  %big = mul nsw i8 100, 2
  %other10 = add i8 10, 1
  %other11 = add i8 11, 1
  %other12 = add i8 12, 1
  %other13 = add i8 13, 1
  %other14 = add i8 14, 1
  %other15 = add i8 15, 1
  %other16 = add i8 16, 1
  %other17 = add i8 17, 1
  %other18 = add i8 18, 1
  %other19 = add i8 19, 1
  %r = sub i8 %big, %other3
  %other20 = add i8 20, 1
  %other21 = add i8 21, 1
  %other22 = add i8 22, 1
  %other23 = add i8 23, 1
  %other24 = add i8 24, 1
  %other25 = add i8 25, 1
  %other26 = add i8 26, 1
  %other27 = add i8 27, 1
  %other28 = add i8 28, 1
  %other29 = add i8 29, 1
  ret i8 %r
}
