// Nested handlers, rethrows, and cleanups whose calls lie inside another `try`.
// exceptions: legacy references
extern "C" int printf(const char *, ...);
#define KEPT __attribute__((noinline))

struct Base { int value; };
struct Derived : Base { KEPT ~Derived() { printf("~Derived %d\n", value); } };
struct Guard { int number; KEPT ~Guard() { printf("~Guard %d\n", number); } };

KEPT void raise(int what) {
    volatile char frame[200];
    frame[0] = what;
    if (what % 5 == 1) throw what;
    if (what % 5 == 2) throw 'c';
    if (what % 5 == 3) throw Derived{{what}};
    if (what % 5 == 4) throw 4u;
}

KEPT int inner(int what) {
    int progress = 1;
    Guard outer{what};
    try {
        char *room = (char *)__builtin_alloca(what + 1);
        room[what] = 0;
        Guard guard{what + 100};
        raise(what % 3 ? 0 : what);
        progress += printf("%s.\n", room + what);
        try {
            raise(what);
            progress *= 3;
            raise(what / 2);
        } catch (int number) {
            printf("int %d at %d\n", number, progress);
            raise(what / 3);
            progress += 20;
        }
    } catch (Base &base) {
        try { raise(what + 1); } catch (...) { printf("swallowed at %d\n", progress); }
        if (base.value & 1) throw;
    } catch (char) {
        return -progress;
    }
    return progress;
}

void *volatile frame;

KEPT void note_frame() {
    frame = __builtin_frame_address(0);
}

int main() {
    note_frame();
    void *before = frame;
    for (int what = 0; what < 45; what++) {
        try {
            printf("%d gives %d\n", what, inner(what));
        } catch (unsigned) {
            continue;
        } catch (...) {
            printf("%d escapes\n", what);
        }
    }
    note_frame();
    printf("the stack is back: %d\n", frame == before);
}
