// Lanes that part and meet again.
// items: 48 1 1

#include "runtime/kernel.h"

KERNEL(collatz) {
  uint value = in[global_id()] % 1000 + 1, steps = 0;
  for (; value != 1 && steps < 3 * n; steps++) value = value & 1 ? 3 * value + 1 : value / 2;
  out[global_id()] = steps;
}

KERNEL(mandelbrot) {
  float a = small(in[global_id()]) / 8, b = small(in[global_id() + 100]) / 8, x = 0, y = 0;
  uint round = 0;
  for (; round < n; round++) {
    if (x * x + y * y > 4) break;
    float next = x * x - y * y + a;
    y = 2 * x * y + b;
    x = next;
  }
  out[global_id()] = round + single_bits(x);
}

// The counters are uniform inside the loops, and not after them.
KERNEL(early_exits) {
  uint value = in[global_id()], i, j = 0, hash = 0;
  for (i = 0; i < n; i++) {
    if ((value >> i % 32 & 7) == 0) continue;
    for (j = 0; j < 5; j++) {
      hash = mix(hash, in[i + j]);
      if ((hash ^ value) % 61 == 0) goto done;
      if ((hash + value) % 7 == 0) break;
      if (in[i * 5 + j] % 97 == 0) goto done;
    }
    if ((hash & value) % 53 == 1) return;
  }
done:
  out[global_id()] = mix(mix(hash, i), in[j]);
}

KERNEL(interpreter) {
  uint value = global_id();
  for (uint step = 0; step < n; step++) switch (in[value % 512 + step] % 9) {
    case 0: value += 7; break;
    case 1: value ^= step; // Falls through.
    case 2: value *= 3; break;
    case 3: value >>= 1; continue;
    case 4: out[128 + global_id()] += value; break;
    case 6: value -= in[step]; break;
    case 7: if (step > 30) goto done;
    default: value = ~value;
  }
done:
  out[global_id()] = value;
}

KERNEL(two_entries) {
  uint value = in[global_id()], fuel = n;
  if (value & 1) goto second;
first:
  value = mix(value, fuel);
  if (--fuel == 0 || value % 11 == 0) goto done;
second:
  value += in[value % 64];
  if (value % 13 != 0) goto first;
done:
  out[global_id()] = value + fuel;
}

KERNEL(uniform_inside_divergent) {
  uint value = in[global_id()], sum = 0;
  if (value % 3 != 0) {
    for (uint i = 0; i < n; i++) sum = in[i] & 1 ? sum + in[i] : mix(sum, i);
    if (n > group(0) * 40) out[128 + global_id()] = sum;
  } else if (value & 4 || in[n] & 1)
    sum = n * group(0);
  out[global_id()] = sum;
}
