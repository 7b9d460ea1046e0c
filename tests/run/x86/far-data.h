#include <stdio.h>

#define GIBIBYTE (1l << 30)

char first[2 * GIBIBYTE];
static volatile char second[GIBIBYTE / 2];
static volatile int last[20000];
int table[20000] = {1, 2, 3};
const int constants[20000] = {[19999] = 4};
static volatile int small = 5;

int main(int count, char **names) {
  first[sizeof first - count] = 6, second[count] = 7, last[19999] = 8;
  switch (count + small) {
  case 5: puts("five");
  case 6: small++;
  case 7: table[1]++;
  case 8: last[0]++;
  case 9: second[0]++;
  }
  printf("%d %d %d %d %d %d\n", first[sizeof first - 1], second[1], last[19999] + last[0],
         table[count], constants[20000 - count], small);
}
