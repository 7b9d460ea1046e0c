// A `longjmp` is an exception with another tag. It passes each `catch`, and runs each cleanup.
// exceptions: legacy references
// flags: -wasm-enable-sjlj
extern "C" {
int printf(const char *, ...);
int setjmp(void *) __attribute__((returns_twice));
[[noreturn]] void longjmp(void *, int);
}
#define KEPT __attribute__((noinline))

void *first[8], *second[8];
struct Guard { int number; KEPT ~Guard() { printf("~Guard %d\n", number); } };

KEPT void leave(int how) {
    if (how % 4 == 1) longjmp(first, how);
    if (how % 4 == 2) longjmp(second, 0);
    if (how % 4 == 3) throw how;
}

KEPT void pass(int how) {
    Guard outer{1};
    try {
        try {
            Guard inner{2};
            leave(how);
        } catch (char) {
            printf("wrong\n");
        }
        leave(how / 4);
    } catch (...) {
        printf("caught\n");
        leave(how / 4);
    }
}

KEPT int middle(int how) {
    volatile int visits = 0;
    int value = setjmp(second);
    visits = visits + 1;
    if (value) return how * 100 + visits + value;
    try { pass(how); } catch (int) { return -1; }
    return 0;
}

int main() {
    for (volatile int how = 0; how < 16; how = how + 1) {
        if (int value = setjmp(first)) printf("%d jumps with %d\n", how, value);
        else printf("%d gives %d\n", how, middle(how));
    }
}
