// ARM and Thumb functions, and both variants of the convention, call each other in one module.
// targets: armv7 thumbv7
// also: asm static shared lld
#include <stdio.h>

#define ARM __attribute__((noinline, target("arm")))
#define THUMB __attribute__((noinline, target("thumb")))

ARM static int arm_leaf(int x) { return x * 3; }
THUMB static int thumb_leaf(int x) { return x + 7; }
ARM int arm_tail(int x) { return thumb_leaf(x + 1); }
THUMB int thumb_tail(int x) { return arm_leaf(x + 2); }
ARM int arm_indirect(int (*callee)(int), int x) { return callee(x) + callee(1); }
THUMB int thumb_indirect(int (*callee)(int), int x) { return callee(x); }

__attribute__((noinline, pcs("aapcs"))) double base_variant(float a, double b, int c, double d) {
  return a + b * c - d;
}

int (*volatile leaves[])(int) = {arm_leaf, thumb_leaf};

int main(int count, char **arguments) {
  printf("%d %d\n", arm_tail(count), thumb_tail(count));
  printf("%d %d\n", arm_indirect(thumb_leaf, count), thumb_indirect(arm_leaf, count));
  for (int index = 0; index < 2; index++)
    printf("%d %d\n", arm_indirect(leaves[index], 5), thumb_indirect(leaves[index], 6));
  printf("%f\n", base_variant(1.5f, 2.25, count + 2, 0.125));
}
