// Explicit sections hold their members without gaps, and `retain` survives --gc-sections.
// levels: O1
// also: asm sections
#include <stdio.h>

struct entry { int key; const char *name; };
#define ENTRY(key, name) \
    __attribute__((used, retain, section("entries"))) static struct entry name = {key, #name}
ENTRY(1, alpha);
ENTRY(2, beta);
ENTRY(4, gamma_);
extern struct entry __start_entries[], __stop_entries[];

__attribute__((section("zeroed"))) int zero_in_named_section;
__attribute__((section(".bss.large"))) char large[1 << 20];
__attribute__((section("constants"))) const char text[] = "constant";
__attribute__((noinline, section("own_code"))) static int placed(int x) { return x + zero_in_named_section; }
extern char __start_own_code[], __stop_own_code[];

int main(void) {
    int sum = 0;
    for (struct entry *entry = __start_entries; entry < __stop_entries; entry++) sum += entry->key * entry->name[0];
    large[sizeof large - 1] = 1;
    char *volatile code = (char *)placed;
    printf("%d %d %s %d\n", placed(sum), large[0], text, __start_own_code <= code && code < __stop_own_code);
}
