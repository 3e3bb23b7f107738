define { float, <2 x i8> } @src() {
  %v = shl <2 x i8> <i8 1, i8 -3>, <i8 1, i8 2>
  %r = insertvalue { float, <2 x i8> } { float -1.5, <2 x i8> poison }, <2 x i8> %v, 1
  ret { float, <2 x i8> } %r
}

define { float, <2 x i8> } @tgt() {
  %v = shl nuw <2 x i8> <i8 1, i8 -3>, <i8 1, i8 2>
  %r = insertvalue { float, <2 x i8> } { float -1.5, <2 x i8> poison }, <2 x i8> %v, 1
  ret { float, <2 x i8> } %r
}
