// What inline assembly means on every target: ties, memory, labels, symbols and sections.
// levels: O1
// also: asm static shared
// skip: thumbv5, which has no `add` of low registers that keeps the flags
#include <stdio.h>

#if defined __x86_64__ || defined __i386__
#define MOVE(to, from) "mov %" #from ", %" #to "\n"
#define ADD(to, from) "add %" #from ", %" #to "\n"
#define LOAD(to, from) "mov %" #from ", %" #to "\n"
#define STORE(to, from) "mov %" #from ", %" #to "\n"
#define IF_ZERO(value, label) "test %" #value ", %" #value "\njz %l[" #label "]\n"
#elif defined __mips__
#define MOVE(to, from) "move %" #to ", %" #from "\n"
#define ADD(to, from) "addu %" #to ", %" #to ", %" #from "\n"
#define LOAD(to, from) "lw %" #to ", %" #from "\n"
#define STORE(to, from) "sw %" #from ", %" #to "\n"
#define IF_ZERO(value, label) "beqz %" #value ", %l[" #label "]\n"
#elif defined __riscv
#if __riscv_xlen == 64
#define WORD "d"
#else
#define WORD "w"
#endif
#define MOVE(to, from) "mv %" #to ", %" #from "\n"
#define ADD(to, from) "add %" #to ", %" #to ", %" #from "\n"
#define LOAD(to, from) "l" WORD " %" #to ", %" #from "\n"
#define STORE(to, from) "s" WORD " %" #from ", %" #to "\n"
#define IF_ZERO(value, label) "beqz %" #value ", %l[" #label "]\n"
#else
#define MOVE(to, from) "mov %" #to ", %" #from "\n"
#define ADD(to, from) "add %" #to ", %" #to ", %" #from "\n"
#define LOAD(to, from) "ldr %" #to ", %" #from "\n"
#define STORE(to, from) "str %" #from ", %" #to "\n"
#define IF_ZERO(value, label) "cmp %" #value ", #0\nbeq %l[" #label "]\n"
#endif

#define APART __attribute__((noinline))

__asm__(".pushsection .data\n.balign 4\n.globl from_module\nfrom_module: .long 1234\n.popsection");
extern int from_module;

static long counter = 5, table[4] = {10, 20, 30, 40};
long exported = 7;

APART long tied(long a, long b) {
  long sum;
  __asm__(ADD(0, 2) : "=r"(sum) : "0"(a), "r"(b));
  return sum * 100 + a;
}

// One value is both the tied input and another, which must outlive the first write.
APART long early(long a) {
  long sum = a, copy;
  __asm__(ADD(0, 2) ADD(0, 2) : "+&r"(sum), "=r"(copy) : "r"(a));
  __asm__(MOVE(0, 1) ADD(0, 1) ADD(0, 2) : "=&r"(copy) : "r"(a), "r"(sum));
  return sum * 100 + copy;
}

APART long memory(long index) {
  long local = 3, a, b, c, d;
  __asm__(LOAD(0, 1) : "=r"(a) : "m"(local));
  __asm__(LOAD(0, 1) : "=r"(b) : "m"(table[index]));
  __asm__(LOAD(0, 1) : "=r"(c) : "m"(table[3]));
  __asm__(LOAD(0, 1) : "=r"(d) : "m"(exported));
  __asm__(STORE(0, 1) : "=m"(local) : "r"(a + b));
  __asm__(LOAD(1, 0) ADD(1, 2) STORE(0, 1) : "+m"(counter), "=&r"(a) : "r"(c + d));
  return local * 1000 + counter;
}

APART long labels(long a, long b) {
  long total = 1;
  __asm__ goto(IF_ZERO(0, first) IF_ZERO(1, second) : : "r"(a), "r"(b) : "cc" : first, second);
  total += 10;
first:
  total += 100;
second:
  return total + a;
}

APART long label_outputs(long a) {
  long result, turns = 0;
again:
  turns++;
  if (turns == 3) a = 4;
  __asm__ goto(MOVE(0, 1) ADD(0, 2) IF_ZERO(1, again)
               : "=&r"(result)
               : "r"(a), "r"(turns)
               : "cc"
               : again);
  __asm__ goto(ADD(0, 0) IF_ZERO(1, out) : "+&r"(result) : "r"(turns - 3) : "cc" : out);
  return -result;
out:
  return result;
}

// These need no assembler.
APART double opaque(double x, long long wide, char narrow) {
  struct { int a[5]; } whole = {{1, 2, 3, 4, 5}};
  float single = 1.5f;
  __asm__("" : "+r"(wide));
  __asm__("" : "+r"(narrow), "+m"(single));
  __asm__("" : "+m"(x), "+g"(narrow));
#if !defined __riscv || defined __riscv_flen
  __asm__ volatile("# only a comment" : "+m"(whole) : "X"(x), "g"(&whole), "i"(42) : "memory");
#endif
  __asm__ volatile("" : "+r,m"(whole) : : "memory");
  __asm__ volatile("" : "+m,r"(whole), "+r,m"(wide) : "r,m"(narrow));
  __asm__ volatile(".p2align 4");
  return x + wide + narrow + single + whole.a[4];
}

struct note { int number, negated; long *place; };
extern struct note __start_asm_notes[], __stop_asm_notes[];

APART void leaves_notes(void) {
#define NOTE(number, place)                                                                        \
  __asm__ volatile(".pushsection asm_notes,\"awR\"\n.balign %c2\n.Lnote%=: .long %c0, %n0\n"        \
                   ".dc.a %c1\n.popsection"                                                        \
                   :                                                                               \
                   : "i"(number), "i"(place), "i"(sizeof(place)))
#if defined __i386__ && defined __PIC__
  NOTE(3, (long *)0);
#else
  NOTE(3, &table[2]);
  NOTE(-9, &counter);
#endif
}

#if defined __x86_64__
register char *stack_pointer __asm__("rsp");
#elif defined __i386__
register char *stack_pointer __asm__("esp");
#elif defined __mips__
register char *stack_pointer __asm__("$sp");
#else
register char *stack_pointer __asm__("sp");
#endif

APART int reads_stack_pointer(void) {
  char local[16];
  printf("%s", (local[0] = 0, local));
  return (unsigned long)(local - stack_pointer) < 256;
}

// More values are alive than any target has registers.
APART long crowded(long *p) {
#define EACH(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14) \
  X(15) X(16) X(17) X(18) X(19) X(20) X(21) X(22) X(23) X(24) X(25) X(26) X(27) X(28) X(29) X(30)
#define DEFINE(n) long v##n; __asm__ volatile(MOVE(0, 1) : "=r"(v##n) : "r"(*p + n));
#define USE(n) __asm__ volatile(ADD(0, 0) ADD(0, 1) : "+&r"(sum) : "r"(v##n)); sum &= 0xffffff;
  long sum = 0;
  EACH(DEFINE)
  EACH(USE)
  return sum;
}

int main(void) {
  printf("%d %ld %ld %ld\n", from_module, tied(3, 4), early(5), memory(1));
  printf("%ld %ld %ld\n", labels(0, 1), labels(2, 0), labels(3, 3));
  printf("%ld %ld\n", label_outputs(0), label_outputs(9));
  printf("%.1f %ld\n", opaque(0.5, 1ll << 40, 7), crowded(&exported));
  printf("%d\n", reads_stack_pointer());
  leaves_notes();
  for (struct note *note = __start_asm_notes; note < __stop_asm_notes; note++)
    printf("%d %d %ld\n", note->number, note->negated, note->place ? *note->place : 0);
}
