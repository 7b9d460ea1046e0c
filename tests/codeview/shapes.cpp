namespace geometry {
enum class Kind : short { Flat = -1, Tall = 7 };
struct Base { long id; };
struct Box : Base {
  int sides[2][3];
  unsigned low : 3, high : 9;
  Kind kind;
  Box *next;
  __attribute__((noinline)) int area(int scale) const { return sides[0][0] * scale; }
};
}  // namespace geometry

typedef geometry::Box Crate;
Crate crate;
volatile int sink;

__attribute__((always_inline)) inline void note(int noted) {
  sink = noted;
}

int measure(Crate *box, int factor) {
  int total = box->area(factor);
  note(total);
  {
    volatile double inner = 2.5;
    total += inner;
  }
  return total;
}

extern "C" int start() { return measure(&crate, 3); }
extern "C" const int _fltused = 0;
