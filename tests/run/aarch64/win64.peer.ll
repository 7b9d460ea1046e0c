declare win64cc void @shows(double, ...)

define win64cc void @peer(float %first, ...) {
  %list = alloca ptr
  call void @llvm.va_start(ptr %list)
  %next = load ptr, ptr %list
  %second = load double, ptr %next
  %wide = fpext float %first to double
  call win64cc void (double, ...) @shows(double %wide, i64 7, i64 0, i64 0, i64 0, i64 0, i64 0, double %second, i32 9)
  ret void
}
