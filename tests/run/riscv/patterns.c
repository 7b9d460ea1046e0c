// What the selector joins or treats apart, on edge values, with each set of extensions.
// targets: riscv64 riscv32 rv32e rv32d rv64i rv64f
// flags: -mattr=+relax
// levels: O2
#include <stdint.h>
#include <stdio.h>

typedef uint32_t u32;
typedef int32_t s32;
typedef uint64_t u64;
typedef int64_t s64;

#define CASES(F)                                                                                  \
  F(0, (u64)(u32)a << 3) F(1, (u64)(u32)a << 33) F(2, ((u32)a >> 5) + (b << 2))                   \
  F(3, (u64)(uint16_t)a << 7) F(4, (u32)(uint16_t)a << 16) F(5, (uint16_t)a >> 3)                 \
  F(6, (int16_t)a >> 3) F(7, (int8_t)(a >> 13)) F(8, (int16_t)((s32)a >> 20))                     \
  F(9, a >> 17 & 0x3fff) F(10, (u32)a >> 20 & 0xfff) F(11, (s32)a >> 25 & 0xfff)                  \
  F(12, a >> 40 & 1) F(13, a | 1ull << 45) F(14, a & ~(1ull << 20)) F(15, (s32)((u32)a ^ 1u << 31)) \
  F(16, a & ~b) F(17, (s32)(a | ~b)) F(18, ~(a ^ b)) F(19, 1ull << (b & 63))                      \
  F(20, a + ((u64)(u32)b << 2)) F(21, a + (u32)b) F(22, (a << 3) + b) F(23, (s32)((a << 1) + b))  \
  F(24, a * 3) F(25, (s32)(a * 9)) F(26, a * 7) F(27, a * -5) F(28, (s32)(a * 1000))              \
  F(29, a * 0x9e3779b97f4a7c15) F(30, (u32)a / 10) F(31, (s32)a / 7) F(32, a % 1000)              \
  F(33, a + 3000) F(34, (s32)(a - 4096)) F(35, (s32)(a + 0x7ffff800)) F(36, a ^ 0x7fffffff)       \
  F(37, a ^ 0xffffffff00000fff) F(38, a + 0x80000000) F(39, a | 0x00ffffffffffffff)               \
  F(40, (s32)a < (s32)b) F(41, (u32)a >= (u32)(b >> 7)) F(42, (s32)a == -2048) F(43, a == 2048)   \
  F(44, (s64)a > 0) F(45, (u32)a > 2047) F(46, (s32)a <= 2046) F(47, (u32)a != (u32)b)            \
  F(48, a & 1 << 20 ? b : 9) F(49, (u32)a & 1u << 31 ? b : a) F(50, a & 0xfffff ? 3 : b)          \
  F(51, (u32)a & 0xfffff000 ? b : -7) F(52, (u32)a > 0xffff ? (s32)a : (s32)b)                    \
  F(53, a < b ? 5 : 6) F(54, (s32)a < 1 ? -1 : 0) F(55, a == b ? 100000 : 0)                      \
  F(56, (s32)a < (s32)b ? (s32)a : (s32)b) F(57, (u32)a > (u32)b ? (u32)a : (u32)b)               \
  F(58, __builtin_rotateleft32(a, b)) F(59, __builtin_rotateright64(a, b))                        \
  F(60, (s32)__builtin_bswap32(a)) F(61, (u32)a << (-b & 31)) F(62, (s64)a >> (63 & b))           \
  F(63, __builtin_popcount(a) + __builtin_clz(a | 1) + __builtin_ctzll(b | 1ull << 60))

#define DEFINE(number, value) static u64 case##number(u64 a, u64 b) { return value; }
CASES(DEFINE)
#define NAME(number, value) case##number,
u64 (*volatile cases[])(u64, u64) = {CASES(NAME)};

const u64 edges[] = {0, 1, 2047, 2048, -2048, 0xffff, 0x10000, 0x7fffffff, 0x80000000, 1ull << 32, -1,
                     1ull << 63, 0x0123456789abcdef, 0xfedcba9876543210, 0xffffffff00100000};

int main(void) {
  for (unsigned number = 0; number < sizeof cases / sizeof *cases; number++) {
    u64 hash = 0;
    for (int a = 0; a < 15; a++)
      for (int b = 0; b < 15; b++)
        hash = (hash << 5) + (hash >> 57) - hash + cases[number](edges[a], edges[b]);
    printf("%u %08x%08x\n", number, (unsigned)(hash >> 32), (unsigned)hash);
  }
}
