// targets: x86_64 i686 aarch64 armv7 thumbv7 armv5 mips mips64el riscv64
// also: asm
// Statements that take every general register, in frames of each kind.
#include <stdio.h>

#define SEVEN(F) F(0) F(1) F(2) F(3) F(4) F(5) F(6)
#define FOURTEEN(F) SEVEN(F) F(7) F(8) F(9) F(10) F(11) F(12) F(13)
#define TWENTY_SIX(F) \
    FOURTEEN(F) F(14) F(15) F(16) F(17) F(18) F(19) F(20) F(21) F(22) F(23) F(24) F(25)

#if defined __i386__
#define ALL SEVEN
#elif defined __x86_64__
#define ALL(F) FOURTEEN(F) F(14)
#elif defined __arm__
#define ALL FOURTEEN
#elif defined __mips__ || defined __riscv
#define ALL TWENTY_SIX
#else
#define ALL(F) TWENTY_SIX(F) F(26) F(27) F(28) F(29) F(30)
#endif

#if defined __i386__ || defined __x86_64__
#define STEP(n) "add $" #n ", %" #n "\n"
#elif defined __mips__
#define STEP(n) "addiu %" #n ", %" #n ", " #n "\n"
#elif defined __riscv
#define STEP(n) "addi %" #n ", %" #n ", " #n "\n"
#else
#define STEP(n) "add %" #n ", %" #n ", #" #n "\n"
#endif

#define FILL(n) values[n] = seed * (n + 1);
#define OPERAND(n) , "+r"(values[n])
#define CHECK(n) wrong += values[n] != seed * (n + 1) + n;
#define AFTER_FIRST(first, ...) __VA_ARGS__
#define LIST(...) AFTER_FIRST(__VA_ARGS__)
#define BODY                                            \
    long values[32], wrong = 0;                         \
    ALL(FILL)                                           \
    __asm__ volatile(ALL(STEP) : LIST(ALL(OPERAND))::"cc"); \
    ALL(CHECK)

__attribute__((noinline)) static void use(volatile char *bytes) { bytes[0] = 1; }

__attribute__((noinline)) static long plain(long seed) {
    BODY return wrong;
}

__attribute__((noinline)) static long large(long seed) {
    volatile char bytes[70000];
    use(bytes);
    BODY return wrong + bytes[0] - 1;
}

__attribute__((noinline)) static long realigned(long seed) {
    _Alignas(128) volatile char bytes[8];
    use(bytes);
    BODY return wrong + bytes[0] - 1;
}

__attribute__((noinline)) static long dynamic(long seed) {
    volatile char bytes[seed];
    use(bytes);
    BODY return wrong + bytes[0] - 1;
}

int main(void) {
    volatile long seed = 100;
    printf("%ld %ld %ld %ld\n", plain(seed), large(seed), realigned(seed), dynamic(seed));
}
