// Virtual tables, member pointers and exceptions, as older releases of clang write them.
#include <cstdio>

struct Shape {
    virtual ~Shape() { std::puts("gone"); }
    virtual int sides() const = 0;
};

struct Named {
    virtual const char *name() const { return "nameless"; }
};

struct Square : Shape, virtual Named {
    int sides() const override { return 4; }
    const char *name() const override { return "square"; }
};

template <typename T> [[gnu::noinline]] void raise(T value) {
    Square local;
    throw value;
}

static int first = std::printf("constructed\n");

int main(int argc, char **) {
    static Square square;
    Shape *volatile shape = &square;
    int (Shape::*volatile member)() const = &Shape::sides;
    std::printf("%d %s\n", (shape->*member)(), dynamic_cast<Named *>(shape)->name());
    for (int round = 0; round < 2; round++) {
        try {
            round ? raise(2.5) : raise(argc + first);
        } catch (int number) {
            std::printf("int %d\n", number);
        } catch (double number) {
            std::printf("double %g\n", number);
        }
    }
}
