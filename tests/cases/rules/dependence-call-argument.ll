; expect: invalid
; under dynamic-dependence: valid
; why: Passing poison to unknown code makes a side effect change with it.

declare void @f(i8)

define void @src() {
  call void @f(i8 poison)
  ret void
}

define void @tgt() {
  unreachable
}
