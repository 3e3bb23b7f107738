; expect: unknown
; The byte may be part of a pointer, which the target overwrites with a number.
define void @src(ptr writable dereferenceable(1) %p) {
  %old = load i8, ptr %p
  %set = icmp eq i8 %old, 7
  br i1 %set, label %done, label %write
write:
  store i8 7, ptr %p
  br label %done
done:
  ret void
}
define void @tgt(ptr writable dereferenceable(1) %p) {
  store i8 7, ptr %p
  ret void
}
