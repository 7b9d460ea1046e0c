; run: aarch64 -stop-after=legalizer

; A block that does not fit goes wholly on the stack, and x7 stays empty.
define i64 @block([7 x i64] %filler, [2 x i64] %block, i64 %after) {
  %first = extractvalue [2 x i64] %block, 0
  %sum = add i64 %first, %after
  ret i64 %sum
}

define i128 @even_pair(i32 %filler, i128 %pair) {
  ret i128 %pair
}

declare [9 x i64] @large(i1)

; The caller extends the i1, and passes the result's address in x8.
define void @indirect_result(i32 %value) {
  %flag = trunc i32 %value to i1
  call [9 x i64] @large(i1 %flag)
  ret void
}

define swiftcc ptr @dedicated(ptr nest %chain, ptr swiftself %self, ptr swiftasync %context, ptr %plain) {
  ret ptr %self
}
