// Calls whose type is not their callee's, and a callee that has no prototype.
// cflags: -std=gnu89 -Xclang -no-enable-noundef-analysis
// levels: O0
int printf(const char *, ...);
int abs();

int twice(int a) { return 2 * a; }
int first(int a, int b) { return a; }
void show(int a) { printf("show %d\n", a); }

int main(void) {
    printf("%d\n", ((int (*)(int, double))twice)(4, 1.0));
    printf("%d\n", ((int (*)(int))first)(5));
    ((int (*)(int))show)(6);
    ((void (*)(int))twice)(7);
    printf("%d\n", abs(-8));
    return 0;
}
