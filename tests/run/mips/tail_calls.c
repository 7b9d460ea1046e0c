// A tail call loads its callee before the frame goes, and can be the first call of a lazy stub.
// targets: mips mipsel mips64el
// levels: O2
// also: static shared

int printf(const char *, ...);
int atoi(const char *);
#define OPAQUE __attribute__((noinline))

typedef int step(int, int, int, int, int);
step *volatile next;

OPAQUE int parse(const char *text) {
  printf("%s\n", text);
  return atoi(text + 1);
}

// A million frames would overflow the stack.
OPAQUE int count(int left, int b, int c, int d, int on_stack) {
  if (!left)
    return on_stack;
  __attribute__((musttail)) return next(left - 1, c, d, b, on_stack + b);
}

int main(void) {
  next = count;
  printf("%d %d\n", parse("123"), count(1000000, 1, 2, 3, 0));
}
