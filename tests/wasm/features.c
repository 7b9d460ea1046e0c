// The same operations with each set of features.
// variant: -mcpu=mvp
// variant: -mcpu=generic
// variant: -matomics -mbulk-memory -mtail-call -fPIC
int printf(const char *, ...);
void *memmove(void *, const void *, unsigned long), *memset(void *, int, unsigned long);
#define KEPT __attribute__((noinline))

volatile double doubles[] = {-2147483648.5, -0.9, 3.5, 4294967295.5, 1e30, __builtin_nan("")};
volatile int none, three = 3;
_Atomic short counter;
_Atomic long long wide;
char text[] = "abcdefgh";

KEPT int odd(int);
KEPT int even(int n) { return n ? odd(n - 1) : 1; }
KEPT int odd(int n) { return n ? even(n - 1) : 0; }
KEPT void ignores(int n) { odd(n); }
KEPT long long narrow(int n) { return (signed char)n * (long long)(short)(n * 99); }

int main(void) {
    for (int at = 0; at < 6; at++) {
        double x = doubles[at];
        volatile int may_be_anything = (int)x + (unsigned long long)(float)x;
        printf("%d %u %g %g\n", at < 3 ? (int)x : 0, at && at < 4 ? (unsigned)x : 0,
               at < 5 ? __builtin_nearbyint(x) : 0, __builtin_copysign(2, at < 5 ? x : 1));
    }
    memmove(text + 1, text, three), memset(text + 5, 'x', three - 1);
    memmove((void *)-16, text, none);
    short expected = 7;
    counter += 9, counter -= 2, counter |= 16, wide ^= 1ll << 40;
    int missed = __c11_atomic_compare_exchange_strong(&counter, &expected, 1, 5, 5);
    int hit = __c11_atomic_compare_exchange_strong(&counter, &expected, -3, 5, 5);
    printf("%s %d %d %d %d %lld\n", text, missed, hit, expected, counter, __c11_atomic_exchange(&wide, 2, 5));
    ignores(three);
    printf("%d %lld %d\n", even(three * 100), narrow(three * 77), __builtin_wasm_memory_size(0) > 0);
}
