/* What clang makes of ordinary C. It needs no headers, so it compiles for any target. */
struct point { double x, y; };
struct record { char name[24]; long double weight; struct record *next; unsigned flags : 3; };
typedef int lanes __attribute__((vector_size(16)));

extern int printf(const char *, ...);
static struct record records[2] = {{"first", 1.5L, &records[1], 1}, {"second", -2.0L, 0, 5}};
_Thread_local int depth;
_Atomic long counter;

struct point middle(struct point a, struct point b) {
    return (struct point){(a.x + b.x) / 2, (a.y + b.y) / 2};
}

struct record heaviest(struct record best) {
    for (struct record *r = records; r; r = r->next)
        if (r->weight > best.weight) best = *r;
    return best;
}

int sum(int count, ...) {
    __builtin_va_list list;
    __builtin_va_start(list, count);
    int values[count], total = 0;
    for (int i = 0; i < count; i++) values[i] = __builtin_va_arg(list, int);
    for (int i = 0; i < count; i++) total += values[i] * i;
    __builtin_va_end(list);
    return total;
}

int interpret(const unsigned char *code) {
    static void *const operations[] = {&&stop, &&count, &&print};
    goto *operations[*code++];
count:
    counter += depth++;
    goto *operations[*code++];
print:
    switch (*code++) {
    case 1: printf("one\n"); break;
    case 2 ... 5: printf("%ld\n", (long)counter); break;
    default: __asm__ volatile("" ::: "memory");
    }
    goto *operations[*code++];
stop:
    return depth;
}

lanes rotate(lanes v) { return __builtin_shufflevector(v, v, 1, 2, 3, 0) + (v > 2); }

double rounded(double a, double b) {
#pragma STDC FENV_ACCESS ON
    return a < b ? a * b : a / b;
}
