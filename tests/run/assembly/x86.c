// targets: x86_64 i686
// levels: O1
// cflags: -msse2 -mno-red-zone
#include <stdio.h>

#define APART __attribute__((noinline))
typedef int Ints __attribute__((vector_size(16)));

APART void lettered(unsigned a, unsigned b) {
  unsigned low, high, vendor, leaf = 0, unused;
  __asm__("mull %3" : "=a"(low), "=d"(high) : "0"(a), "rm"(b) : "cc");
  __asm__("cpuid" : "+a"(leaf), "=b"(vendor), "=c"(unused) : : "edx");
  __asm__("shll %%cl, %0" : "+r"(a) : "c"(3));
  char from[6] = "hello", to[6], *source = from, *target = to;
  unsigned long count = 6;
  __asm__ volatile("rep movsb" : "+S"(source), "+D"(target), "+c"(count) : : "memory");
  printf("%x %x %d %x %s %d\n", low, high, vendor != 0, a, to, (int)(target - to));
#ifdef __i386__
  unsigned long long product;
  __asm__("mull %2" : "=A"(product) : "a"(a), "r"(b));
  printf("%llx\n", product);
#endif
}

APART void modifiers(unsigned value) {
  unsigned swapped = value, widened, parts[4] = {1, 2, 3, 4}, third;
  unsigned char byte;
  __asm__("addb %b0, %h0" : "+Q"(swapped));
  __asm__("movzwl %w1, %k0" : "=r"(widened) : "r"(value));
  __asm__("movb %b1, %0" : "=q"(byte) : "q"(value));
  __asm__("movl %H1, %0" : "=r"(third) : "o"(parts));
  __asm__("addl %a1, %0" : "+r"(third) : "r"(&parts[3]), "m"(parts));
  __asm__("{addl %1, %0|add %0, %1}; roll %2, %0" : "+r"(third) : "K"(-2), "I"(4));
  printf("%x %x %x %u\n", swapped, widened, byte, third);
}

APART void flags(int a, int b) {
  _Bool is_less;
  char is_equal;
  long is_below;
  __asm__("cmpl %4, %3" : "=@ccl"(is_less), "=@ccz"(is_equal), "=@ccb"(is_below) : "r"(a), "g"(b));
  int overflows;
  __asm__("addl %2, %0" : "+r"(a), "=@cco"(overflows) : "i"(0x7fffffff));
  printf("%d %d %ld %d %d\n", is_less, is_equal, is_below, overflows, a);
}

APART void floats(double x, float y, long double z) {
  Ints lanes = {1, 2, 3, 4};
  __asm__("sqrtsd %1, %0" : "=x"(x) : "xm"(x));
  __asm__("addss %0, %0" : "+x"(y));
  __asm__("pshufd %2, %1, %0" : "=x"(lanes) : "x"(lanes), "N"(0x1b));
  long double scaled, sine, cosine;
  double quotient;
  int rounded;
  __asm__("fscale" : "=t"(scaled) : "0"(z), "u"(3.0L));
  __asm__("fsincos" : "=t"(cosine), "=u"(sine) : "0"(0.0L));
  __asm__("fyl2x" : "=t"(quotient) : "0"(8.0), "u"(x) : "st(1)");
  __asm__("fistpl %0" : "=m"(rounded) : "t"(z) : "st");
  __asm__("fadd %2, %0" : "=&t"(z) : "0"(z), "f"(scaled));
  printf("%g %g %d %Lg %Lg %Lg %g %d %Lg\n", x, y, lanes[0], scaled, sine, cosine, quotient,
         rounded, z);
}

APART long clobbers_all(long a, long b, double c) {
  __asm__ volatile("xor %%eax, %%eax; mov %%eax, %%ebx; mov %%eax, %%ecx; mov %%eax, %%edx\n"
                   "mov %%eax, %%esi; mov %%eax, %%edi; xorps %%xmm0, %%xmm0\n"
#ifdef __x86_64__
                   "mov %%rax, %%r12; mov %%rax, %%r15"
                   : : : "r12", "r15",
#else
                   : : :
#endif
                   "eax", "ebx", "ecx", "edx", "esi", "edi", "xmm0", "cc");
  return a * b + c;
}

// The statements want the registers that such a frame may be reached from.
APART int keeps_base_pointer(int count) {
  _Alignas(64) volatile int aligned = 3;
  volatile char dynamic[count];
  unsigned leaf = 0, vendor;
  dynamic[0] = 4;
  __asm__ volatile("cpuid" : "+a"(leaf), "=b"(vendor) : : "ecx", "edx");
#ifdef __x86_64__
  __asm__ volatile("add %1, %0" : "+D"(vendor) : "S"(count));
  __asm__ volatile("xor %%r15d, %%r15d" : : : "r15");
#endif
  return aligned + dynamic[0] + (vendor != 0);
}

#ifdef __x86_64__
register long stack __asm__("rsp");
#endif

__attribute__((used, visibility("hidden"))) int called_by_assembly(void) { return 17; }

__attribute__((naked)) int naked(void) { __asm__("jmp called_by_assembly"); }

APART int calls(void) {
  int result;
#ifdef __x86_64__
  register long tenth __asm__("r10") = 5;
  __asm__ volatile("call %P2; add %k3, %0" : "=&a"(result), "+r"(stack) : "i"(called_by_assembly), "b"(8) : "memory");
  __asm__("add %%r10d, %0" : "+r"(result) : "r"(tenth));
#else
  __asm__ volatile("call called_by_assembly" : "=a"(result) : : "ecx", "edx", "memory");
#endif
  return result;
}

// Linux names one register variable both as an input and as an operand that it changes.
APART long named_twice(long value) {
#ifdef __x86_64__
  register long held __asm__("r11") = value;
#else
  register long held __asm__("esi") = value;
#endif
  long sum;
  __asm__("lea (%1,%2), %0" : "=r"(sum) : "r"(held), "r"(held));
  __asm__("add %1, %0" : "+r"(held) : "r"(held));
  return sum * 1000 + held;
}

int main(void) {
  printf("%ld\n", named_twice(21));
  lettered(0x87654321, 0x12345);
  modifiers(0x11223344);
  flags(-1, 1), flags(5, 5), flags(1, -1);
  floats(6.25, 1.25f, 2.75L);
  printf("%ld %d %d\n", clobbers_all(6, 7, 8.5), keeps_base_pointer(9), calls() + naked());
}
