; run: x86_64 -stop-after=optimize-ir
@text = private constant [4 x i8] c"abc\00"
declare i64 @strlen(ptr)
declare void @may_throw()
declare i32 @personality(...)
declare void @together() convergent memory(none)

define internal i32 @twice(i32 %x) {
  %known = call i1 @llvm.is.constant.i32(i32 %x)
  %r = shl i32 %x, 1
  %s = select i1 %known, i32 %r, i32 0
  ret i32 %s
}

define weak i32 @replaceable() {
  ret i32 1
}

define linkonce_odr i32 @same_everywhere() {
  ret i32 2
}

define i32 @needs_avx2() "target-features"="+avx2" {
  ret i32 3
}

define internal i32 @pure(i32 %x) noinline {
  %r = and i32 %x, 7
  ret i32 %r
}

define i32 @inlines(i32 %x) {
  %a = call i32 @twice(i32 21)
  %b = call i32 @same_everywhere()
  %c = call i32 @replaceable()
  %d = call i32 @needs_avx2()
  %unused = call i32 @pure(i32 %x)
  %length = call i64 @strlen(ptr @text)
  %e = trunc i64 %length to i32
  %ab = add i32 %a, %b
  %abe = add i32 %ab, %e
  %r = add i32 %abe, %c
  ret i32 %r
}

define internal void @cleans_up(ptr %p) personality ptr @personality {
  invoke void @may_throw() to label %done unwind label %pad
done:
  call void @may_throw()
  ret void
pad:
  %exception = landingpad {ptr, i32} cleanup
  store i32 0, ptr %p
  resume {ptr, i32} %exception
}

define i32 @catches(ptr %p) personality ptr @personality {
  invoke void @cleans_up(ptr %p) to label %next unwind label %pad
next:
  %r = invoke i32 @pure(i32 9) to label %done unwind label %pad
done:
  ret i32 %r
pad:
  %exception = landingpad {ptr, i32} catch ptr null
  ret i32 -1
}

define i32 @sum_to(i32 %n) {
  %is_last = icmp eq i32 %n, 0
  br i1 %is_last, label %last, label %more
last:
  ret i32 0
more:
  %less = sub i32 %n, 1
  %rest = call i32 @sum_to(i32 %less)
  %sum = add i32 %rest, %n
  ret i32 %sum
}

define i64 @room() {
  %buffer = alloca [40 x i8]
  %inside = getelementptr i8, ptr %buffer, i64 8
  %bytes = call i64 @llvm.objectsize.i64.p0(ptr %inside, i1 false, i1 true, i1 false)
  ret i64 %bytes
}

; The join is not copied for the side that decides its branch.
define void @converges(i1 %c, i1 %d) {
entry:
  br i1 %c, label %side, label %join
side:
  call void @may_throw()
  br label %join
join:
  %again = phi i1 [true, %side], [%d, %entry]
  call void @together()
  br i1 %again, label %more, label %done
more:
  call void @may_throw()
  br label %done
done:
  ret void
}

define internal i32 @needs_sse2() "target-cpu"="x86-64" "target-features"="+sse,+sse2" {
  %r = call i32 @replaceable()
  ret i32 %r
}

; The CPU has the features, though the caller does not list them.
define i32 @has_sse2() "target-cpu"="x86-64" {
  %r = call i32 @needs_sse2()
  ret i32 %r
}

declare ptr @__memcpy_chk(ptr, ptr, i64, i64)
declare ptr @__memset_chk(ptr, i32, i64, i64)

; Only the check that may fail stays.
define ptr @fortified(ptr %p, ptr %q, i64 %n) {
  %a = call ptr @__memcpy_chk(ptr %p, ptr %q, i64 %n, i64 -1)
  %b = call ptr @__memset_chk(ptr %a, i32 7, i64 24, i64 24)
  %c = call ptr @__memcpy_chk(ptr %b, ptr %q, i64 25, i64 24)
  ret ptr %c
}
