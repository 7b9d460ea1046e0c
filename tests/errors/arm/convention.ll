; run: armv7

define arm_apcscc void @f() {
  ret void
}
