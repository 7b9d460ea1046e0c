; targets: x86_64 aarch64
; also: asm

@__LLVM_StackMaps = external global i8
declare void @use_stack_maps(ptr)
declare void @patch_all()
declare void @show(i64)
declare void @llvm.experimental.stackmap(i64, i32, ...)
declare void @llvm.experimental.patchpoint.void(i64, i32, ptr, i32, ...)
declare i64 @llvm.experimental.patchpoint.i64(i64, i32, ptr, i32, ...)

define i64 @recorded(i64 %wide, i32 %narrow, double %float) noinline {
  %local = alloca i64
  store volatile i64 55, ptr %local
  %sum = add i32 %narrow, 1
  call void (i64, i32, ...) @llvm.experimental.stackmap(i64 1, i32 16, i64 %wide, i32 %sum, double %float, ptr %local, i32 -7, i64 5000000000)
  ; LLVM lets the code that follows a stack map fill its bytes, up to the next one.
  call void (i64, i32, ptr, i32, ...) @llvm.experimental.patchpoint.void(i64 3, i32 16, ptr null, i32 0)
  call void (i64, i32, ptr, i32, ...) @llvm.experimental.patchpoint.void(i64 2, i32 16, ptr null, i32 1, i64 3, i64 %wide, i32 %sum)
  ret i64 %wide
}

; More values than there are registers, all of which outlive the patchpoint.
define i64 @any_register(i64 %seed) noinline {
  %v0 = mul i64 %seed, 2
  %v1 = mul i64 %seed, 3
  %v2 = mul i64 %seed, 4
  %v3 = mul i64 %seed, 5
  %v4 = mul i64 %seed, 6
  %v5 = mul i64 %seed, 7
  %v6 = mul i64 %seed, 8
  %v7 = mul i64 %seed, 9
  %v8 = mul i64 %seed, 10
  %v9 = mul i64 %seed, 11
  %v10 = mul i64 %seed, 12
  %v11 = mul i64 %seed, 13
  %v12 = mul i64 %seed, 14
  %v13 = mul i64 %seed, 15
  %v14 = mul i64 %seed, 16
  %v15 = mul i64 %seed, 17
  %v16 = mul i64 %seed, 18
  %v17 = mul i64 %seed, 19
  %v18 = mul i64 %seed, 20
  %v19 = mul i64 %seed, 21
  %result = call anyregcc i64 (i64, i32, ptr, i32, ...) @llvm.experimental.patchpoint.i64(i64 100, i32 16, ptr null, i32 4, i64 %v0, i64 %v1, i64 %v2, i64 9, i64 %v3, i64 %v4, i64 %v5, i64 %v6)
  %s0 = add i64 %v0, %result
  %s1 = xor i64 %s0, %v1
  %s2 = xor i64 %s1, %v2
  %s3 = xor i64 %s2, %v3
  %s4 = xor i64 %s3, %v4
  %s5 = xor i64 %s4, %v5
  %s6 = xor i64 %s5, %v6
  %s7 = xor i64 %s6, %v7
  %s8 = xor i64 %s7, %v8
  %s9 = xor i64 %s8, %v9
  %s10 = xor i64 %s9, %v10
  %s11 = xor i64 %s10, %v11
  %s12 = xor i64 %s11, %v12
  %s13 = xor i64 %s12, %v13
  %s14 = xor i64 %s13, %v14
  %s15 = xor i64 %s14, %v15
  %s16 = xor i64 %s15, %v16
  %s17 = xor i64 %s16, %v17
  %s18 = xor i64 %s17, %v18
  %s19 = xor i64 %s18, %v19
  ret i64 %s19
}

define i32 @main() {
  call void @use_stack_maps(ptr @__LLVM_StackMaps)
  %unpatched = call i64 @recorded(i64 4, i32 5, double 0.0)
  call void @patch_all()
  %patched = call i64 @recorded(i64 -12345678912, i32 320, double 1.5)
  call void @show(i64 %patched)
  %mixed = call i64 @any_register(i64 %patched)
  call void @show(i64 %mixed)
  ret i32 0
}
