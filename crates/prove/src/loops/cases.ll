; case valid: a slot becomes a phi
declare void @emit(i32)
; source
define i32 @f(i32 noundef %n) {
entry:
  %s = alloca i32
  store i32 0, ptr %s
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i1, %loop ]
  %v = load i32, ptr %s
  call void @emit(i32 %v)
  %w = xor i32 %v, %i
  store i32 %w, ptr %s
  %i1 = add i32 %i, 1
  %more = icmp ult i32 %i1, %n
  br i1 %more, label %loop, label %exit
exit:
  %r = load i32, ptr %s
  ret i32 %r
}
; target
define i32 @f(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i1, %loop ]
  %v = phi i32 [ 0, %entry ], [ %w, %loop ]
  call void @emit(i32 %v)
  %w = xor i32 %v, %i
  %i1 = add i32 %i, 1
  %more = icmp ult i32 %i1, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %w
}

; case valid: strength reduction
; source
define void @f(i32 noundef %n, ptr noundef %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i1, %loop ]
  %x = sext i32 %i to i64
  %a = getelementptr i32, ptr %p, i64 %x
  store i32 %i, ptr %a
  %i1 = add nsw i32 %i, 1
  %more = icmp ult i32 %i1, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
; target
define void @f(i32 noundef %n, ptr noundef %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i1, %loop ]
  %a = phi ptr [ %p, %entry ], [ %a1, %loop ]
  store i32 %i, ptr %a
  %a1 = getelementptr i8, ptr %a, i64 4
  %i1 = add nsw i32 %i, 1
  %more = icmp ult i32 %i1, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; case valid: a load is hoisted past other stores
@a = global i32 0
@b = global i32 0
; source
define void @f(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i1, %loop ]
  %v = load i32, ptr @a
  %w = add i32 %v, %i
  store i32 %w, ptr @b
  %i1 = add i32 %i, 1
  %more = icmp ult i32 %i1, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
; target
define void @f(i32 noundef %n) {
entry:
  %v = load i32, ptr @a
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i1, %loop ]
  %w = add i32 %v, %i
  store i32 %w, ptr @b
  %i1 = add i32 %i, 1
  %more = icmp ult i32 %i1, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; case valid: a global is promoted
@a = global i32 0
@b = global i32 0
; source
define void @f(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i1, %loop ]
  %v = load i32, ptr @a
  %w = add i32 %v, %i
  store i32 %w, ptr @a
  %i1 = add i32 %i, 1
  %more = icmp ult i32 %i1, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
; target
define void @f(i32 noundef %n) {
entry:
  %u = load i32, ptr @a
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i1, %loop ]
  %v = phi i32 [ %u, %entry ], [ %w, %loop ]
  %w = add i32 %v, %i
  %i1 = add i32 %i, 1
  %more = icmp ult i32 %i1, %n
  br i1 %more, label %loop, label %exit
exit:
  store i32 %w, ptr @a
  ret void
}

; case valid: a private array
; source
define i64 @f(i32 noundef %n) {
entry:
  %s = alloca i64
  store i64 0, ptr %s
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i1, %loop ]
  %k = and i32 %i, 7
  %a = getelementptr i8, ptr %s, i32 %k
  %v = load i8, ptr %a
  %w = sub i8 %v, -1
  store i8 %w, ptr %a
  %i1 = add i32 %i, 1
  %more = icmp ult i32 %i1, %n
  br i1 %more, label %loop, label %exit
exit:
  %r = load i64, ptr %s
  ret i64 %r
}
; target
define i64 @f(i32 noundef %n) {
entry:
  %s = alloca i64
  store i64 0, ptr %s
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i1, %loop ]
  %k = and i32 %i, 7
  %a = getelementptr i8, ptr %s, i32 %k
  %v = load i8, ptr %a
  %w = add i8 %v, 1
  store i8 %w, ptr %a
  %i1 = add i32 %i, 1
  %more = icmp ult i32 %i1, %n
  br i1 %more, label %loop, label %exit
exit:
  %r = load i64, ptr %s
  ret i64 %r
}

; case valid: a loop that ends is deleted
; source
define void @f(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i1, %loop ]
  %i1 = add i32 %i, 1
  %more = icmp ult i32 %i1, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
; target
define void @f(i32 noundef %n) {
  ret void
}

; case valid: a loop that ends is said to
; source
define void @f(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i1, %loop ]
  %i1 = add i32 %i, 1
  %more = icmp ult i32 %i1, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
; target
define void @f(i32 noundef %n) willreturn {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i1, %loop ]
  %i1 = add i32 %i, 1
  %more = icmp ult i32 %i1, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; case invalid: a loop that spins is marked
!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}
; source
define void @f(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i1, %loop ]
  %e = and i32 %i, 14
  %i1 = add i32 %e, 2
  %more = icmp ne i32 %e, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
; target
define void @f(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i1, %loop ]
  %e = and i32 %i, 14
  %i1 = add i32 %e, 2
  %more = icmp ne i32 %e, %n
  br i1 %more, label %loop, label %exit, !llvm.loop !0
exit:
  ret void
}

; case invalid: a loop that spins is said to return
; source
define void @f(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i1, %loop ]
  %e = and i32 %i, 14
  %i1 = add i32 %e, 2
  %more = icmp ne i32 %e, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
; target
define void @f(i32 noundef %n) willreturn {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i1, %loop ]
  %e = and i32 %i, 14
  %i1 = add i32 %e, 2
  %more = icmp ne i32 %e, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; case invalid: a loop that spins is deleted
; source
define void @f(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i1, %loop ]
  %e = and i32 %i, 14
  %i1 = add i32 %e, 2
  %more = icmp ne i32 %e, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
; target
define void @f(i32 noundef %n) {
  ret void
}

; case valid: a marked loop is deleted
!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}
; source
define void @f(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i1, %loop ]
  %e = and i32 %i, 14
  %i1 = add i32 %e, 2
  %more = icmp ne i32 %e, %n
  br i1 %more, label %loop, label %exit, !llvm.loop !0
exit:
  ret void
}
; target
define void @f(i32 noundef %n) {
  ret void
}

; case wrong: one choice stands for a counter
declare void @emit(i32)
; source
define void @f(i32 noundef %n) {
entry:
  %c = freeze i32 poison
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i1, %loop ]
  call void @emit(i32 %c)
  %i1 = add i32 %i, 1
  %more = icmp ult i32 %i1, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
; target
define void @f(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i1, %loop ]
  call void @emit(i32 %i)
  %i1 = add i32 %i, 1
  %more = icmp ult i32 %i1, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; case wrong: a choice is made on every trip
declare void @emit(i32)
; source
define void @f(i32 noundef %n) {
entry:
  %c = freeze i32 poison
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i1, %loop ]
  call void @emit(i32 %c)
  %i1 = add i32 %i, 1
  %more = icmp ult i32 %i1, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
; target
define void @f(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i1, %loop ]
  %c = freeze i32 poison
  call void @emit(i32 %c)
  %i1 = add i32 %i, 1
  %more = icmp ult i32 %i1, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; case wrong: undef comes round and is used twice
; source
define i32 @f(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i1, %loop ]
  %v = phi i32 [ 0, %entry ], [ %w, %loop ]
  %late = icmp eq i32 %i, 9
  %w = select i1 %late, i32 undef, i32 %v
  %i1 = add i32 %i, 1
  %more = icmp ult i32 %i1, %n
  br i1 %more, label %loop, label %exit
exit:
  %r = shl i32 %v, 1
  ret i32 %r
}
; target
define i32 @f(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i1, %loop ]
  %v = phi i32 [ 0, %entry ], [ %w, %loop ]
  %late = icmp eq i32 %i, 9
  %w = select i1 %late, i32 undef, i32 %v
  %i1 = add i32 %i, 1
  %more = icmp ult i32 %i1, %n
  br i1 %more, label %loop, label %exit
exit:
  %r = add i32 %v, %v
  ret i32 %r
}

; case wrong: a slot escapes on an earlier trip
declare void @keep(ptr)
declare void @change()
; source
define i32 @f(i32 noundef %n) {
entry:
  %s = alloca i32
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i1, %loop ]
  store i32 1, ptr %s
  call void @change()
  %v = load i32, ptr %s
  call void @keep(ptr %s)
  %i1 = add i32 %i, 1
  %more = icmp ult i32 %i1, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %v
}
; target
define i32 @f(i32 noundef %n) {
entry:
  %s = alloca i32
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i1, %loop ]
  store i32 1, ptr %s
  call void @change()
  %v = load i32, ptr %s
  call void @keep(ptr %s)
  %i1 = add i32 %i, 1
  %more = icmp ult i32 %i1, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 1
}

; case wrong: type tags conflict twenty trips apart
!0 = !{!"root"}
!1 = !{!"a", !0, i64 0}
!2 = !{!"b", !0, i64 0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}
; source
define void @f(i32 noundef %n, ptr noundef %p) {
entry:
  %q = getelementptr i8, ptr %p, i32 20
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i1, %loop ]
  %a = getelementptr i8, ptr %p, i32 %i
  %b = getelementptr i8, ptr %q, i32 %i
  %v = load i8, ptr %a
  store i8 0, ptr %b
  %i1 = add i32 %i, 1
  %more = icmp ult i32 %i1, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
; target
define void @f(i32 noundef %n, ptr noundef %p) {
entry:
  %q = getelementptr i8, ptr %p, i32 20
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i1, %loop ]
  %a = getelementptr i8, ptr %p, i32 %i
  %b = getelementptr i8, ptr %q, i32 %i
  %v = load i8, ptr %a, !tbaa !3
  store i8 0, ptr %b, !tbaa !4
  %i1 = add i32 %i, 1
  %more = icmp ult i32 %i1, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; case wrong: noalias is broken twenty trips apart
declare void @llvm.assume(i1)
; source
define void @f(i32 noundef %n, ptr noundef %p, ptr noundef %q) {
entry:
  %far = getelementptr i8, ptr %p, i32 20
  %same = icmp eq ptr %far, %q
  call void @llvm.assume(i1 %same)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i1, %loop ]
  %a = getelementptr i8, ptr %p, i32 %i
  %b = getelementptr i8, ptr %q, i32 %i
  %v = load i8, ptr %a
  store i8 0, ptr %b
  %i1 = add i32 %i, 1
  %more = icmp ult i32 %i1, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
; target
define void @f(i32 noundef %n, ptr noalias noundef %p, ptr noundef %q) {
entry:
  %far = getelementptr i8, ptr %p, i32 20
  %same = icmp eq ptr %far, %q
  call void @llvm.assume(i1 %same)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i1, %loop ]
  %a = getelementptr i8, ptr %p, i32 %i
  %b = getelementptr i8, ptr %q, i32 %i
  %v = load i8, ptr %a
  store i8 0, ptr %b
  %i1 = add i32 %i, 1
  %more = icmp ult i32 %i1, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; case wrong: a pointer moves to another slot
; source
define i32 @f(i32 noundef %n) {
entry:
  %s = alloca i32
  %t = alloca i32
  store i32 0, ptr %t
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i1, %loop ]
  %a = phi ptr [ %s, %entry ], [ %a1, %loop ]
  store i32 1, ptr %a
  %late = icmp eq i32 %i, 9
  %a1 = select i1 %late, ptr %t, ptr %a
  %i1 = add i32 %i, 1
  %more = icmp ult i32 %i1, %n
  br i1 %more, label %loop, label %exit
exit:
  %r = load i32, ptr %t
  ret i32 %r
}
; target
define i32 @f(i32 noundef %n) {
entry:
  %s = alloca i32
  %t = alloca i32
  store i32 0, ptr %t
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i1, %loop ]
  %a = phi ptr [ %s, %entry ], [ %a1, %loop ]
  store i32 1, ptr %a
  %late = icmp eq i32 %i, 9
  %a1 = select i1 %late, ptr %t, ptr %a
  %i1 = add i32 %i, 1
  %more = icmp ult i32 %i1, %n
  br i1 %more, label %loop, label %exit
exit:
  %r = load i32, ptr %t
  ret i32 0
}

; case wrong: a callee frees what is read on the next trip
declare void @change()
; source
define void @f(i32 noundef %n, ptr noundef %p) {
entry:
  %u = load i8, ptr %p
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i1, %loop ]
  call void @change()
  %i1 = add i32 %i, 1
  %more = icmp ult i32 %i1, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
; target
define void @f(i32 noundef %n, ptr noundef %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i1, %loop ]
  %u = load i8, ptr %p
  call void @change()
  %i1 = add i32 %i, 1
  %more = icmp ult i32 %i1, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
