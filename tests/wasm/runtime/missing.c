// Debian's compiler-rt has stack protectors, but its wasi-libc lacks what they need.
unsigned long __stack_chk_guard = 1;

void __stack_chk_fail(void) {
    __builtin_trap();
}
