// Module assembly, functions with assembly and encoded ones share a section, and exceptions pass all.
#include <cstdio>

struct Guard {
    int number;
    ~Guard() { std::printf("leave %d\n", number); }
};

extern "C" {
[[gnu::noinline]] void thrower(int x) {
    switch (x) {
    case 1: std::puts("one"); break;
    case 2: std::printf("two %d\n", x); throw 2;
    case 3: std::putchar('3'); break;
    case 4: throw 4.0;
    case 5: std::printf("%d\n", x); break;
    }
}
[[gnu::noinline]] void middle(int x) {
    Guard guard{1};
    asm volatile("nop");
    thrower(x);
}
[[gnu::noinline]] void outer(int x) {
    Guard guard{2};
    middle(x);
}
}
asm(".text\n.fill 36, 1, 0\n.globl other_name\n.hidden other_name\n.set other_name, outer");

int main() {
    for (int x = 1; x < 6; x++) {
        try {
            outer(x);
        } catch (int) {
            std::puts("int");
        } catch (double) {
            std::puts("double");
        }
    }
}
