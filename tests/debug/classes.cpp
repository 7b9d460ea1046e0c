// Classes, templates, namespaces and exceptions.
// targets: x86_64 thumbv7 mips
// cflags: -fno-optimize-sibling-calls
// step: lifetimes 13
namespace shapes {
inline namespace v1 {
enum class Kind : unsigned char { Flat = 1, Solid = 200 };
}
int made = 0;

struct Base {
  static int count;
  static constexpr int limit = -7;
  Kind kind = Kind::Solid;
  Base() { made++; }
  virtual ~Base() { made--; }
  virtual int area() const { return 0; }
};
int Base::count = 3;

struct Left : virtual Base { int left = 1; };
struct Right : virtual Base { int right = 2; };

class Both : public Left, protected Right {
  int &outside;
public:
  explicit Both(int &outside) : outside(outside) {}
  int area() const override {
    return left + right + outside; // stop: p *this; p kind; p limit; p shapes::Base::count
  }
};
} // namespace shapes

namespace {
template <class T, int N, class... Rest> struct Array {
  T items[N];
  template <class F> T fold(F step) {
    T total = T();
    for (T &item : items)
      total = step(total, item);
    return total; // stop: p N; whatis T; p *this
  }
};
} // namespace

struct Counted {
  int id;
  Counted(int id) : id(id) {}
  Counted(const Counted &other) : id(other.id + 1) {}
  ~Counted() { id = 0; }
};

Counted pass(Counted by_value, Counted &&moved) {
  Counted result(by_value.id + moved.id);
  return result; // stop
}

int lifetimes() {
  Counted first(1);
  {
    Counted second = first;
    first.id += second.id;
  }
  return first.id;
}

int thrower(int code) {
  Counted guard(code);
  throw guard.id;
}

int main() {
  using namespace shapes;
  lifetimes();
  int three = 3;
  Both both(three);
  const Base &base = both;
  int Left::*member = &Left::left;
  Array<long, 3, char> array = {{10, 20, 30}};
  int area = base.area();
  array.fold([&three, area](long a, long b) { return a + b * three + area; });
  pass(Counted(5), Counted(6));
  try {
    thrower(9);
  } catch (int caught) {
    area += caught; // stop: p made; ptype both; p base.kind; p both.*member
  }
  return area - 15;
}
