; run: x86_64

define i64 @f() {
  %value = call i64 @llvm.read_register.i64(metadata !0)
  ret i64 %value
}

!0 = !{!"rax"}
