// targets: x86_64
// cflags: -fstack-protector-all -mstack-protector-guard-reg=fs -mstack-protector-guard-offset=40
// also: asm
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { ARCH_SET_GS = 0x1001 };
struct pair { long first; char text[7]; };
struct block { char byte; short half; int word; long quad; double real; _Bool flag; struct pair pair; } block;

int main(int count, char **) {
  syscall(SYS_arch_prctl, ARCH_SET_GS, &block);
  volatile struct block __seg_gs *own = (struct block __seg_gs *)(count - 1l);
  own->byte = -count, own->half = 300 * count, own->word = 70000, own->quad = 1l << 40;
  own->real = 2.5, own->flag = count;
  *(struct pair __seg_gs *)&own->pair = (struct pair){count, "seven"};
  printf("%d %d %d %ld %g %d\n", block.byte, block.half, block.word, block.quad, block.real, block.flag);
  struct pair pair = *(struct pair __seg_gs *)&own->pair;
  printf("%d %d %d %ld %g %d\n", own->byte, own->half, own->word, own->quad, own->real, own->flag);
  printf("%ld %s %s\n", pair.first, pair.text, block.pair.text);
  printf("%d\n", *(void *volatile __seg_fs *)0 == __builtin_thread_pointer());
}
