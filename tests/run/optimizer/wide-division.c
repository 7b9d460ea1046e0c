// Values of two words, divided by constant powers of two.
int printf(const char *, ...);

#ifdef __SIZEOF_INT128__
typedef __int128 Signed;
typedef unsigned __int128 Unsigned;
#else
typedef long long Signed;
typedef unsigned long long Unsigned;
#endif

enum { BITS = sizeof(Signed) * 8 };

static void show(Unsigned value) {
    printf(" %llx:%llx", (unsigned long long)(value >> BITS / 2), (unsigned long long)value);
}

#define BY(type, divisor) show((type)x / (type)(divisor)), show((type)x % (type)(divisor))
#define BY_POWER(log2)                                                                             \
    BY(Unsigned, (Unsigned)1 << (log2)), BY(Signed, (Unsigned)1 << (log2)),                        \
        BY(Signed, -((Unsigned)1 << (log2)))

int main(void) {
    const Unsigned top = (Unsigned)1 << (BITS - 1);
    volatile Unsigned values[] = {0, 1, -1, 4095, -4095, 4096, -4096, -4097, top, top - 1, top + 1, top / 3};
    for (unsigned i = 0; i < sizeof values / sizeof *values; i++) {
        Unsigned x = values[i];
        BY_POWER(1), BY_POWER(12), BY_POWER(BITS / 2 - 1), BY_POWER(BITS / 2);
        BY_POWER(BITS / 2 + 1), BY_POWER(BITS - 2), BY_POWER(BITS - 1);
        printf("\n");
    }
    return 0;
}
