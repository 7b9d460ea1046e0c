/* What older releases of clang write with typed pointers, constant expressions that are now gone,
   and intrinsics under other names. */
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

extern int absent __attribute__((weak));
static _Alignas(64) int table[8] = {1, 2, 3, 4, 5, 6, 7, 8};
static union { char tag; struct { short low; double wide; } pair; } mixed = {.tag = 'x'};
static struct node { struct node *next; int *value; } ring = {&ring, &table[3]};
static _Thread_local int counter = 5;

struct large { long words[5]; };

__attribute__((noinline)) static struct large doubled(struct large given) {
    for (int i = 0; i < 5; i++)
        given.words[i] *= 2;
    return given;
}

static long sum(int count, ...) {
    va_list list, copy;
    va_start(list, count);
    va_copy(copy, list);
    long total = 0;
    while (count--)
        total += va_arg(copy, int);
    va_end(copy);
    va_end(list);
    return total;
}

__attribute__((noinline)) static int scratch(int length) {
    int total = 0;
    for (int round = 1; round < 4; round++) {
        char buffer[length * round];
        memset(buffer, round, sizeof buffer);
        __builtin_prefetch(buffer);
        for (size_t i = 0; i < sizeof buffer; i++)
            total += buffer[i];
    }
    return total;
}

static int dispatch(volatile int which) {
    static void *const places[] = {&&first, &&second};
    goto *places[which];
first:
    return 10;
second:
    return 20;
}

int main(int argc, char **argv) {
    printf("%d %d %d\n", &absent != 0, &absent ? 3 : 4, !&absent + 1);
    printf("%d %d\n", (int)((uintptr_t)table % 64), (int)(((uintptr_t)&table[2] >> 2) & 15));
    printf("%d %g\n", (int)((uintptr_t)&absent / 3), (double)(uintptr_t)&absent + 0.5);
    printf("%c %d %d\n", mixed.tag, *ring.next->value, counter += argc);
    __attribute__((annotate("noted"))) struct large large = {{1, 2, 3, 4, argc}};
    printf("%ld %ld\n", doubled(large).words[4], sum(3, argc, 20, 300));
    printf("%d %d\n", scratch(argc + 30), dispatch(argc));
    printf("%zu %d\n", __builtin_object_size(table, 0), __builtin_constant_p(argv));
    int seen = 6;
    printf("%d\n", __atomic_compare_exchange_n(&counter, &seen, 9, 0, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED));
    return 0;
}
