// Writes a call of `probe` over each patchpoint and stack map, which then shows what is recorded there.
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#include "maps.h"

/* Every register, at its DWARF number, and then the return address. */
struct registers { int64_t values[96], return_address, padding; };
enum { WITH_RESULT = 100 };

#ifdef __x86_64__
enum { CALL_BYTES = 5 };
#define EACH(general, vector) \
  ".set at, 0\n.irp r, rax,rdx,rcx,rbx,rsi,rdi,rbp,r8,r8,r9,r10,r11,r12,r13,r14,r15\n" general \
  "\n.set at, at + 8\n.endr\n.irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n" vector "\n.endr\n"
asm(".pushsection .text\nprobe: sub $776, %rsp\n"
    EACH("mov %\\r, at(%rsp)", "movq %xmm\\n, 136+8*\\n(%rsp)")
    "lea 784(%rsp), %rax; mov %rax, 56(%rsp); mov 776(%rsp), %rax; mov %rax, 768(%rsp)\n"
    "mov %rsp, %rdi; mov %rsp, %rbx; and $-16, %rsp; call inspect; mov %rbx, %rsp\n"
    EACH("mov at(%rsp), %\\r", "movq 136+8*\\n(%rsp), %xmm\\n")
    "add $776, %rsp; ret\n.popsection");
static void write_call(char *at, char *to) {
  int32_t distance = to - at - CALL_BYTES;
  memset(at, 0x90, 16), *at = 0xe8, memcpy(at + 1, &distance, 4);
}
#else
/* The patch keeps the link register itself. */
enum { CALL_BYTES = 8 };
#define EACH(op) \
  ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29\n" \
  op " x\\n, [sp, 8*\\n]\n" op " d\\n, [sp, 512+8*\\n]\n.endr\n" \
  op " d30, [sp, 752]\n" op " d31, [sp, 760]\n" op " x30, [sp, 768]\n"
asm(".pushsection .text\n.balign 4\nprobe: sub sp, sp, 784\n" EACH("str")
    "ldr x0, [sp, 784]; str x0, [sp, 240]; add x0, sp, 800; str x0, [sp, 248]\n"
    "mov x0, sp; bl inspect\n" EACH("ldr") "add sp, sp, 784; ret\n.popsection");
static void write_call(char *at, char *to) {
  const uint32_t PUSH_X30 = 0xf81f0ffe, BL = 0x94000000, POP_X30 = 0xf84107fe, NOP = 0xd503201f;
  uint32_t words[] = {PUSH_X30, BL | (uint32_t)((to - at - 4) >> 2 & 0x3ffffff), POP_X30, NOP};
  memcpy(at, words, sizeof words);
}
#endif
extern "C" __attribute__((visibility("hidden"))) char probe[];

static int64_t value_of(registers *saved, const location &it) {
  int64_t value = 0, *in_register = &saved->values[it.reg];
  switch (it.kind) {
  case CONSTANT: return it.offset;
  case LARGE_CONSTANT: return constants[it.offset];
  case DIRECT: return *(int64_t *)(*in_register + it.offset);
  case INDIRECT: in_register = (int64_t *)(*in_register + it.offset);
  }
  memcpy(&value, in_register, it.size < 8 ? it.size : 8);
  return value;
}

extern "C" __attribute__((used, visibility("hidden"))) void inspect(registers *saved) {
  for_each_record([&](const function *function, const record *map) {
    if (function->address + map->offset + CALL_BYTES != (char *)saved->return_address) return;
    bool has_result = map->id >= WITH_RESULT;
    uint64_t sum = 0;
    printf("site %d:", (int)map->id);
    for (int index = has_result; index < map->count; index++) {
      sum += value_of(saved, map->locations[index]);
      printf(" %lld", (long long)value_of(saved, map->locations[index]));
    }
    printf("\n");
    if (has_result && map->locations[0].kind != REGISTER) abort();
    if (has_result) saved->values[map->locations[0].reg] = sum;
  });
}

extern "C" void patch_all(void) {
  for_each_record([](const function *function, const record *map) {
    char *at = function->address + map->offset, *page = (char *)((uintptr_t)at & -4096);
    if (mprotect(page, at + 16 - page, PROT_READ | PROT_WRITE | PROT_EXEC)) abort();
    write_call(at, probe);
    __builtin___clear_cache(at, at + 16);
  });
}

extern "C" void show(int64_t value) { printf("%lld\n", (long long)value); }
