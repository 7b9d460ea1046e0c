typedef unsigned long long u64;
typedef struct { char bytes[3]; } Odd;
typedef struct { int first; u64 second; } Mixed;
typedef struct { float x, y, z; } Floats;
typedef struct { short halves[39]; } Large;
typedef int Ints __attribute__((vector_size(16)));
typedef char Bytes __attribute__((vector_size(8)));

void show(u64 value);
void run(void);

u64 integers(signed char a, u64 b, unsigned short c, long long d, int e);
double floats(float a, double b, float c, int d, double e);
Floats aggregates(Odd a, Mixed b, Floats c, Large d);
Ints vectors(int a, Bytes b, Ints c);
u64 variadic(int count, ...);
u64 arithmetic(u64 a, u64 b, int selector);
u64 memory(void *bytes);
int apply(int (*callee)(int), int x);
