; Loads, immediates and addresses become operands of the instructions that use them.
; run: x86_64 -stop-after=instruction-select
; run: i686 -relocation-model=pic -stop-after=instruction-select

@table = dso_local global [8 x i32] zeroinitializer
@other = external global i32

define i32 @scaled_index(ptr %base, i64 %index, i32 %addend) {
  %field = getelementptr { i32, i32 }, ptr %base, i64 %index, i32 1
  %loaded = load i32, ptr %field
  %sum = add i32 %loaded, %addend
  ret i32 %sum
}

define void @update_in_place(ptr %counter) {
  %old = load i16, ptr %counter
  %new = add i16 %old, 3
  store i16 %new, ptr %counter
  ret void
}

define i32 @load_stays_before_store(ptr %from, ptr %to, i32 %addend) {
  %loaded = load i32, ptr %from
  store i32 7, ptr %to
  %sum = add i32 %addend, %loaded
  ret i32 %sum
}

define i32 @test_bit(ptr %flags) {
  %byte = load i8, ptr %flags
  %bit = and i8 %byte, 4
  %is_clear = icmp eq i8 %bit, 0
  br i1 %is_clear, label %local, label %shared
local:
  %near = load i32, ptr getelementptr (i32, ptr @table, i32 2)
  ret i32 %near
shared:
  %far = load i32, ptr @other
  ret i32 %far
}
