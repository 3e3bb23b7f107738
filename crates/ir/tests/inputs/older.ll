; Spellings that LLVM 22 reads but no longer writes.
%list = type { %list*, [2 x %node]*, void (%list*)* }
%node = type { %list }

declare void @llvm.memcpy.p0i8.p0i8.i64(i8* nocapture, i8* nocapture readonly, i64, i32, i1)
declare void @llvm.lifetime.start.p0i8(i64, i8* nocapture)
declare i32 @llvm.ctlz.i32(i32)
declare i64 @llvm.objectsize.i64.p0i8(i8*, i1)
declare <2 x i8> @llvm.masked.load.v2i8.p0v2i8(<2 x i8>*, i32, <2 x i1>, <2 x i8>)
declare i8 @llvm.experimental.vector.reduce.add.v2i8(<2 x i8>)
declare void @peek(%node addrspace(1)* nocapture) argmemonly readonly

define i8 @f(i8* %p, %list* %l) #0 {
  %slot = alloca i32
  %bytes = bitcast i32* %slot to i8*
  call void @llvm.lifetime.start.p0i8(i64 4, i8* %bytes)
  call void @llvm.lifetime.start.p0i8(i64 4, i8* %p)
  call void @llvm.memcpy.p0i8.p0i8.i64(i8* %bytes, i8* %p, i64 4, i32 2, i1 false)
  %zeros = call i32 @llvm.ctlz.i32(i32 1)
  %size = call i64 @llvm.objectsize.i64.p0i8(i8* %p, i1 true)
  %v = call <2 x i8> @llvm.masked.load.v2i8.p0v2i8(<2 x i8>* null, i32 8, <2 x i1> undef, <2 x i8> undef)
  %next = getelementptr %node, %node* null, i32 0, i32 0, i32 1
  %sum = call i8 @llvm.experimental.vector.reduce.add.v2i8(<2 x i8> %v)
  ret i8 %sum
  uselistorder i8* %bytes, { 1, 0 }
}

attributes #0 = { inaccessiblemem_or_argmemonly writeonly }
