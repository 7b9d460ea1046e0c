; run: x86_64 -code-model=kernel -relocation-model=static -filetype=asm

@table = external dso_local global [8 x i64]

define i64 @entry(i64 %index, ptr %next) nounwind noredzone sspreq fn_ret_thunk_extern "target-features"="+retpoline-external-thunk,-sse" {
  %place = getelementptr i64, ptr @table, i64 %index
  %value = load i64, ptr %place
  call void %next(ptr @table)
  ret i64 %value
}

define void @probed() nounwind "probe-stack"="__zig_probe_stack" {
  %big = alloca [9000 x i8]
  store volatile i8 0, ptr %big
  ret void
}
