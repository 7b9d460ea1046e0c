; `tailcc`, which `llc` lacks here, with `fastcc` and `preserve_mostcc` in the same frames.
; targets: riscv64 riscv32 rv32e

@format = private constant [7 x i8] c"%d %d\0A\00"
@kept = global i32 40

declare i32 @printf(ptr, ...)

define tailcc i32 @few(i32 %n, i32 %sum) noinline {
  %done = icmp eq i32 %n, 0
  br i1 %done, label %end, label %more
more:
  %values = insertvalue [20 x i32] zeroinitializer, i32 3, 19
  %result = musttail call tailcc i32 @many(i32 %n, [20 x i32] %values, i32 %sum)
  ret i32 %result
end:
  ret i32 %sum
}

define tailcc i32 @many(i32 %n, [20 x i32] %values, i32 %sum) noinline {
  %last = extractvalue [20 x i32] %values, 19
  %same = call fastcc i32 @pick([13 x i32] zeroinitializer, i32 %last)
  %more = add i32 %sum, %same
  %less = sub i32 %n, 1
  %result = musttail call tailcc i32 @few(i32 %less, i32 %more)
  ret i32 %result
}

define fastcc i32 @pick([13 x i32] %before, i32 %value) noinline {
  ret i32 %value
}

define preserve_mostcc i32 @rare(i32 %x) noinline {
  %result = call tailcc i32 @many(i32 1, [20 x i32] zeroinitializer, i32 %x)
  ret i32 %result
}

define i32 @main() {
  %sum = call tailcc i32 @few(i32 300000, i32 0)
  %a = load volatile i32, ptr @kept
  %b = load volatile i32, ptr @kept
  %c = call preserve_mostcc i32 @rare(i32 2)
  %ab = add i32 %a, %b
  %all = add i32 %ab, %c
  call i32 (ptr, ...) @printf(ptr @format, i32 %sum, i32 %all)
  ret i32 0
}
