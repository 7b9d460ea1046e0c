// Lets one source be OpenCL C, HIP, or C for the host.
//
// A kernel gets two buffers of WORDS words, the first of zeros and the second of noise, and n = 37.
// On the host the items of a group take turns at each barrier, and at each operation on lanes, which
// all of them must therefore reach together.

#define WORDS 4096

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned uint;
typedef unsigned long ulong;

#if defined(__OPENCL_C_VERSION__)
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define KERNEL_PREFIX __kernel
#define ON_DEVICE
#define GLOBAL __global
#define LOCAL __local
#define SHARED __local
#define CONSTANT __constant
#define EXTERN
#elif defined(__HIP__)
#define KERNEL_PREFIX extern "C" __attribute__((global))
#define ON_DEVICE __attribute__((device))
#define SHARED __attribute__((shared))
#define CONSTANT __attribute__((constant)) const
#define EXTERN extern "C" ON_DEVICE
#else
#define HOST
#define KERNEL_PREFIX
#define ON_DEVICE
#define SHARED static
#define CONSTANT const
#define EXTERN
#endif

#ifndef __OPENCL_C_VERSION__
#define GLOBAL
#define LOCAL
typedef _Float16 half;
#endif

#define PARAMETERS GLOBAL uint *out, GLOBAL const uint *in, uint n
#define KERNEL(name) KERNEL_PREFIX void name(PARAMETERS)
#define INLINE static ON_DEVICE inline __attribute__((always_inline))
#define CALLED static ON_DEVICE __attribute__((noinline))
#define EXPORTED EXTERN __attribute__((noinline))

#ifdef HOST
uint item(int dimension), group(int dimension), items(int dimension), groups(int dimension);
void sync(void);
// The value that each lane of the wave gives.
const uint *gather(uint value);
#define ATOMIC(name, scope, ...) __atomic_##name(__VA_ARGS__)
#else
#define BY_DIMENSION(name, builtin)                                                          \
  INLINE uint name(int dimension) {                                                          \
    return dimension == 0   ? __builtin_amdgcn_##builtin##_x()                               \
           : dimension == 1 ? __builtin_amdgcn_##builtin##_y()                               \
                            : __builtin_amdgcn_##builtin##_z();                              \
  }
BY_DIMENSION(item, workitem_id)
BY_DIMENSION(group, workgroup_id)
BY_DIMENSION(items, workgroup_size)
BY_DIMENSION(grid, grid_size)

INLINE uint groups(int dimension) { return grid(dimension) / items(dimension); }

INLINE void sync(void) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

#define ATOMIC(name, scope, ...) __scoped_atomic_##name(__VA_ARGS__, __MEMORY_SCOPE_##scope)
#endif

INLINE uint global_id(void) { return group(0) * items(0) + item(0); }
INLINE uint mix(uint hash, uint value) { return (hash ^ value) * 0x01000193 + (hash >> 15); }
INLINE uint mix_wide(uint hash, ulong value) { return mix(mix(hash, value), value >> 32); }

INLINE float as_single(uint bits) {
  float value;
  __builtin_memcpy(&value, &bits, 4);
  return value;
}

INLINE double as_wide(ulong bits) {
  double value;
  __builtin_memcpy(&value, &bits, 8);
  return value;
}

// Every NaN counts as one.
INLINE uint single_bits(float value) {
  uint bits;
  __builtin_memcpy(&bits, &value, 4);
  return value == value ? bits : 1;
}

INLINE ulong double_bits(double value) {
  ulong bits;
  __builtin_memcpy(&bits, &value, 8);
  return value == value ? bits : 1;
}

// From -8 to 8, in 256ths.
INLINE float small(uint noise) { return (float)((int)(noise & 4095) - 2048) * 0.00390625f; }

#ifdef HOST
INLINE uint shuffle_from(uint value, uint lane) { return gather(value)[lane % 32]; }

INLINE uint ballot(int vote) {
  const uint *votes = gather(vote != 0);
  uint mask = 0;
  for (int lane = 0; lane < 32; lane++) mask |= votes[lane] << lane;
  return mask;
}
#else
INLINE uint shuffle_from(uint value, uint lane) {
  return __builtin_amdgcn_ds_bpermute(lane * 4, value);
}

INLINE uint ballot(int vote) { return __builtin_amdgcn_ballot_w32(vote); }
#endif
