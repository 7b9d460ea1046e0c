// Imports and exports by attribute, comdats, constructors and destructors, and thread-local variables.
// variant: -O1
// variant: -fPIC -fvisibility=default
// variant: -matomics -mbulk-memory
extern "C" int printf(const char *, ...);
extern "C" __attribute__((weak)) int missing();
__attribute__((import_module("wasi_snapshot_preview1"), import_name("args_sizes_get")))
int count_arguments(int *, int *);

template <int N> struct Shared { static inline int value = N; static int next() { return ++value; } };
thread_local int own[3] = {1, 2, 3};
int (*const table[])() = {Shared<1>::next, Shared<2>::next};

__attribute__((export_name("shown"))) int exported() { return 1; }
__attribute__((constructor(200))) static void second() { printf("second\n"); }
__attribute__((constructor(101))) static void first() { printf("first\n"); }
__attribute__((destructor)) static void last() { printf("last\n"); }

int main() {
    int count, bytes;
    count_arguments(&count, &bytes);
    printf("%d %d %d %d\n", count, table[count](), own[count]++, missing ? missing() : -1);
}
