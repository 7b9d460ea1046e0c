@outside = external global opaque
@list = global {ptr, ptr, ptr, ptr} zeroinitializer
@text = constant [3 x i8] c"hi\00"
@first = global ptr getelementptr ([3 x i8], ptr @text, i32 0, i32 1)
@chosen = global i64 select (i1 icmp ult (ptr @list, ptr null), i64 zext (i32 ptrtoint (ptr @list to i32) to i64), i64 shl (i64 ptrtoint (ptr @list to i64), i64 1))
declare void @old(...)
declare void @llvm.dbg.declare(metadata %0, metadata %1, metadata %2)
define ptr @pick(ptr byval({{ptr, ptr, ptr, ptr}, ptr, <2 x ptr>, ptr addrspace(256)}) %0, <1 x i64> %1) {
b0:
  %2 = bitcast ptr %0 to ptr
  %3 = load ptr, ptr %2, align 8
  call void (i32) @old(i32 1)
  ret ptr %3
}
@same = alias i8, ptr @list
