; The intrinsics on memory and the stack, and the hints, which must leave values as they are.
; The layout of the stack is each compiler's own, so the output is written down.

@format = constant [13 x i8] c"%d %d %d %d\0A\00"
@text = constant [12 x i8] c"hello world\00"
@target = internal constant i32 77
@table = internal constant [2 x i32] [i32 0, i32 8]
declare i32 @printf(ptr, ...)
declare i32 @puts(ptr)

define void @hints(i32 %n, ptr %p) {
  %positive = icmp sgt i32 %n, 0
  call void @llvm.assume(i1 %positive)
  call void @llvm.donothing()
  call void @llvm.sideeffect()
  call void (...) @llvm.fake.use(i32 %n)
  call void @llvm.prefetch.p0(ptr %p, i32 0, i32 3, i32 1)
  call void @llvm.prefetch.p0(ptr null, i32 1, i32 0, i32 1)
  %mark = call ptr @llvm.invariant.start.p0(i64 4, ptr %p)
  %laundered = call ptr @llvm.launder.invariant.group.p0(ptr %p)
  %stripped = call ptr @llvm.strip.invariant.group.p0(ptr %laundered)
  %annotated = call ptr @llvm.ptr.annotation.p0.p0(ptr %stripped, ptr @text, ptr @text, i32 1, ptr null)
  %loaded = load i32, ptr %annotated
  call void @llvm.invariant.end.p0(ptr %mark, i64 4, ptr %p)
  %likely = call i32 @llvm.expect.with.probability.i32(i32 %n, i32 1, double 0.5)
  %noted = call i32 @llvm.annotation.i32.p0(i32 %likely, ptr @text, ptr @text, i32 1)
  %most = call i32 @llvm.objectsize.i32.p0(ptr %p, i1 false, i1 true, i1 false)
  %least = call i32 @llvm.objectsize.i32.p0(ptr %p, i1 true, i1 true, i1 false)
  call i32 (ptr, ...) @printf(ptr @format, i32 %loaded, i32 %noted, i32 %most, i32 %least)
  ret void
}

define void @memory(i32 %n) {
  %copy = alloca [12 x i8]
  call void @llvm.memcpy.inline.p0.p0.i32(ptr %copy, ptr @text, i32 12, i1 false)
  %inside = getelementptr i8, ptr %copy, i32 2
  call void @llvm.memmove.p0.p0.i32(ptr %inside, ptr %copy, i32 %n, i1 false)
  call void @llvm.memset.inline.p0.i32(ptr %copy, i8 45, i32 3, i1 false)
  call i32 @puts(ptr %copy)
  ret void
}

; Restoring the stack gives a dynamic alloca's room back, and that lies at the stated offset.
define void @stack(i32 %n) {
  %saved = call ptr @llvm.stacksave.p0()
  %first = alloca i8, i32 %n
  store volatile i8 1, ptr %first
  call void @llvm.stackrestore.p0(ptr %saved)
  %second = alloca i8, i32 %n
  %bottom = call ptr @llvm.stacksave.p0()
  %offset = call i32 @llvm.get.dynamic.area.offset.i32()
  %area = getelementptr i8, ptr %bottom, i32 %offset
  %is_reused = icmp eq ptr %first, %second
  %is_there = icmp eq ptr %area, %second
  %end = call ptr @llvm.load.relative.i32(ptr @table, i32 4)
  %is_end = icmp eq ptr %end, getelementptr (i32, ptr @table, i32 2)
  %is_known = call i1 @llvm.is.constant.i32(i32 %n)
  %a = zext i1 %is_reused to i32
  %b = zext i1 %is_there to i32
  %c = zext i1 %is_end to i32
  %d = zext i1 %is_known to i32
  call i32 (ptr, ...) @printf(ptr @format, i32 %a, i32 %b, i32 %c, i32 %d)
  ret void
}

define i32 @main() {
  call void @hints(i32 5, ptr @target)
  call void @memory(i32 7)
  call void @stack(i32 40)
  ret i32 0
}
