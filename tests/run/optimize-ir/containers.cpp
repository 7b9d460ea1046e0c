// The standard library, which is many small functions, and exceptions through what is inlined.
// targets: x86_64 armv7
// levels: O0
#include <algorithm>
#include <cstdio>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

struct Noisy {
  int id;
  ~Noisy() { std::printf("~%d ", id); }
};

static int checked(int value) {
  Noisy guard{value};
  if (value % 3 == 0) throw std::range_error("three");
  if (value % 4 == 0) throw value;
  return value;
}

// The inner handler takes one type, and the other must still reach the outer one.
static inline int partly_caught(int value) {
  Noisy guard{-value};
  try {
    return checked(value) + checked(value + 1);
  } catch (int thrown) {
    return 100 * thrown;
  }
}

static inline int rethrown(int value) {
  try {
    return partly_caught(value);
  } catch (...) {
    std::printf("again ");
    throw;
  }
}

int main() {
  for (int value = 1; value < 9; value++) {
    int stage = 0;
    try {
      stage = partly_caught(value);
      stage += rethrown(value + 6);
    } catch (const std::exception &error) {
      std::printf("%s ", error.what());
    }
    std::printf("%d\n", stage);
  }

  std::vector<std::unique_ptr<std::string>> words;
  std::map<int, std::string> by_length;
  for (int index = 0; index < 40; index++)
    words.push_back(std::make_unique<std::string>(std::to_string(index * index * 7919 % 1013)));
  std::sort(words.begin(), words.end(), [](auto &a, auto &b) { return *a < *b; });
  for (auto &word : words) by_length[std::max<int>(word->size(), 2)] += *word;
  for (auto &[length, all] : by_length) std::printf("%d %s\n", length, all.c_str());
}
