; flags: -mattr=+multivalue -target-abi=experimental-mv
; Results of several parts stay on the operand stack: through direct and indirect calls, a PHI, a
; caller that ignores some, and one that hands them on.
@format = constant [23 x i8] c"%d %lld %g %llx %llx\0A\00\00"
@chosen = global ptr @three
declare i32 @printf(ptr, ...)

define { i32, i64, double } @three(i32 %a) noinline {
  %b = sext i32 %a to i64
  %wide = shl i64 %b, 33
  %c = sitofp i32 %a to double
  %1 = insertvalue { i32, i64, double } poison, i32 %a, 0
  %2 = insertvalue { i32, i64, double } %1, i64 %wide, 1
  %3 = insertvalue { i32, i64, double } %2, double %c, 2
  ret { i32, i64, double } %3
}

define { i32, i64, double } @either(i1 %which) noinline {
  br i1 %which, label %direct, label %indirect
direct:
  %first = call { i32, i64, double } @three(i32 7)
  br label %done
indirect:
  %callee = load volatile ptr, ptr @chosen
  %second = call { i32, i64, double } %callee(i32 -9)
  br label %done
done:
  %all = phi { i32, i64, double } [ %first, %direct ], [ %second, %indirect ]
  ret { i32, i64, double } %all
}

define i128 @spread(i64 %a) noinline {
  %wide = sext i64 %a to i128
  %shifted = shl i128 %wide, 40
  %result = or i128 %shifted, 5
  ret i128 %result
}

define void @show(i1 %which) noinline {
  %ignored = call { i32, i64, double } @three(i32 1)
  %all = call { i32, i64, double } @either(i1 %which)
  %a = extractvalue { i32, i64, double } %all, 0
  %b = extractvalue { i32, i64, double } %all, 1
  %again = call { i32, i64, double } @three(i32 %a)
  %c = extractvalue { i32, i64, double } %again, 2
  %wide = call i128 @spread(i64 %b)
  %low = trunc i128 %wide to i64
  %upper = lshr i128 %wide, 64
  %high = trunc i128 %upper to i64
  call i32 (ptr, ...) @printf(ptr @format, i32 %a, i64 %b, double %c, i64 %low, i64 %high)
  ret void
}

define i32 @main() {
  call void @show(i1 true)
  call void @show(i1 false)
  ret i32 0
}
