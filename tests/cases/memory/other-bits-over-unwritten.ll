; expect: invalid
define void @src(ptr writable dereferenceable(1) %p) {
  %old = load i8, ptr %p
  %small = icmp ult i8 %old, 8
  br i1 %small, label %done, label %write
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
