; triples: msvc
; PHIs in pads, and blocks that funclets share.
declare i32 @__CxxFrameHandler3(...)
declare i32 @printf(ptr, ...)
declare void @_CxxThrowException(ptr, ptr)
declare void @exit(i32)

@format = private constant [4 x i8] c"%d\0A\00"
@__ImageBase = external dso_local constant i8
@float = private global { ptr, ptr, [3 x i8] } { ptr null, ptr null, [3 x i8] c".M\00" }
@type = private constant [7 x i32] [i32 1, i32 trunc (i64 sub (i64 ptrtoint (ptr @float to i64), i64 ptrtoint (ptr @__ImageBase to i64)) to i32), i32 0, i32 -1, i32 0, i32 4, i32 0]
@types = private constant [2 x i32] [i32 1, i32 trunc (i64 sub (i64 ptrtoint (ptr @type to i64), i64 ptrtoint (ptr @__ImageBase to i64)) to i32)]
@info = private constant { i32, i32, i32, i32 } { i32 0, i32 0, i32 0, i32 trunc (i64 sub (i64 ptrtoint (ptr @types to i64), i64 ptrtoint (ptr @__ImageBase to i64)) to i32) }

define void @show(i32 %value) noinline nounwind {
  call i32 (ptr, ...) @printf(ptr @format, i32 %value)
  ret void
}

define void @fail_below(i32 %value, i32 %limit) noinline {
  %fails = icmp slt i32 %value, %limit
  br i1 %fails, label %throw, label %done
throw:
  call void @_CxxThrowException(ptr @types, ptr @info)
  unreachable
done:
  ret void
}

; The last call does not throw, so %tries must keep the value that it had, though the call had
; stored the next. The PHIs swap, so they must be stored at once.
define i32 @retry() personality ptr @__CxxFrameHandler3 {
entry:
  invoke void @fail_below(i32 0, i32 1) to label %never unwind label %switch
switch:
  %tries = phi i32 [ 0, %entry ], [ %next, %again ]
  %a = phi i32 [ 100, %entry ], [ %b, %again ]
  %b = phi i32 [ 200, %entry ], [ %a, %again ]
  %try = catchswitch within none [label %catch] unwind to caller
catch:
  %pad = catchpad within %try [ptr null, i32 64, ptr null]
  %next = add i32 %tries, 1
  catchret from %pad to label %again
again:
  invoke void @fail_below(i32 %next, i32 4) to label %done unwind label %switch
done:
  %sum = add i32 %tries, %b
  ret i32 %sum
never:
  ret i32 -1
}

; Values pass a `catchswitch` that does not catch, and a cleanup.
@other = private global { ptr, ptr, [3 x i8] } { ptr null, ptr null, [3 x i8] c".H\00" }
define void @chain(i32 %limit) personality ptr @__CxxFrameHandler3 {
entry:
  invoke void @fail_below(i32 1, i32 %limit) to label %second unwind label %inner
second:
  invoke void @fail_below(i32 0, i32 %limit) to label %third unwind label %inner
third:
  invoke void @fail_below(i32 0, i32 1) to label %done unwind label %cleanup
inner:
  %site = phi { i32, double } [ { i32 1, double 1.0 }, %entry ], [ { i32 2, double 2.0 }, %second ]
  %ints = catchswitch within none [label %int] unwind label %cleanup
int:
  %unused = catchpad within %ints [ptr @other, i32 0, ptr null]
  br label %shared
cleanup:
  %passed = phi { i32, double } [ %site, %inner ], [ { i32 3, double 3.0 }, %third ]
  %guard = cleanuppad within none []
  %number = extractvalue { i32, double } %passed, 0
  %tens = mul i32 %number, 10
  %is_odd = icmp eq i32 %number, 77
  br i1 %is_odd, label %shared, label %leave
leave:
  cleanupret from %guard unwind label %outer
outer:
  %result = phi i32 [ %tens, %leave ]
  %all = catchswitch within none [label %any] unwind to caller
any:
  %pad = catchpad within %all [ptr null, i32 64, ptr null]
  call void @show(i32 %result) [ "funclet"(token %pad) ]
  catchret from %pad to label %done
shared:
  br label %spin
spin:
  store volatile i32 0, ptr @other
  br label %spin
done:
  ret void
}

define i32 @main() {
  %tries = call i32 @retry()
  call void @show(i32 %tries)
  call void @chain(i32 2)
  call void @chain(i32 1)
  call void @chain(i32 0)
  ret i32 0
}
