int run(void);

void _start(void) {
  register long status __asm__("x0") = run();
  register long exit __asm__("x8") = 93;
  __asm__ volatile("svc 0" : : "r"(status), "r"(exit));
}
