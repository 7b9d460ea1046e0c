// Addresses in initialisers: with offsets, unaligned, in read-only data, and of other modules.
// levels: O1
// also: asm static shared sections gold lld
#include <stdio.h>
#include <string.h>

static int numbers[] = {10, 20, 30, 40};
struct node { const struct node *next; const char *name; };
static const struct node last = {0, "last"}, middle = {&last, "the middle" + 4};
const struct node first = {&middle, "first"};
int *past_the_end = numbers + 4;
char *before_the_start = (char *)numbers - 8;
struct __attribute__((packed)) { char tag; int *pointer; } unaligned = {7, &numbers[2]};
void *itself = &itself;
static int twice(int x) { return 2 * x; }
int (*const own_function)(int) = twice;
size_t (*library_function)(const char *) = strlen;
FILE **library_variable = &stdout;

int main(void) {
    for (const struct node *volatile node = &first; node; node = node->next) puts(node->name);
    printf("%d %d\n", past_the_end[-1], *(int *)(before_the_start + 12));
    printf("%d %d %d\n", unaligned.tag, *unaligned.pointer, itself == &itself);
    printf("%d %d\n", (*(int (*const volatile *)(int))&own_function)(21), (int)library_function("four"));
    fputs("through a pointer\n", *library_variable);
}
