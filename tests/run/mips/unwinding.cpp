// An exception restores the saved doubles, and a landing pad finds $gp in a frame of any size.
// targets: mips mipsel mips64el
// also: asm static lld

extern "C" int printf(const char *, ...);
#define OPAQUE __attribute__((noinline))

volatile double source = 0.1;

OPAQUE void raise_if(int n) {
  if (n)
    throw n;
}

OPAQUE double overwrite(int n) {
  volatile char large[70000];
  large[n] = 1;
  double a = source * 3, b = source * 5, c = source * 7;
  raise_if(0);
  source = a + b + c;
  raise_if(n);
  return a * b * c;
}

// It uses no saved double itself, so only the unwinder can restore those of `main`.
double (*volatile catcher)(int) = [](int n) -> double {
  try {
    return overwrite(n);
  } catch (int thrown) {
    printf("caught %d\n", thrown);
    return thrown;
  }
};

int main() {
  double a = source + 1, b = source + 2, c = source + 3;
  double result = catcher(4);
  printf("%a %a %a %a\n", a, b, c, result);
}
