// Pixels and structures that are read and written a piece at a time, so that stores cover parts of sectors.
#include "idioms.cuh"

template <class T, int FIELDS, int WRITTEN, bool READS> __global__ void byField(T* __restrict__ to, const T* __restrict__ from, u32 mask) {
  u32 at = (threadId() & mask) * FIELDS;
  T sum = threadIdx.x;
#pragma unroll
  for (int field = 0; field < FIELDS; field++)
    if (READS) sum += from[at + field];
#pragma unroll
  for (int field = 0; field < WRITTEN; field++) to[at + field] = sum + field;
  if (WRITTEN == 0 && sum == T(77) && mask == 1) *to = sum;
}

// The buffers may overlap, so each load waits for the store before it.
template <class T, int FIELDS> __global__ void inTurn(T* to, const T* from) {
#pragma unroll
  for (int field = 0; field < FIELDS; field++) to[threadId() * FIELDS + field] = from[threadId() * FIELDS + field] * 3;
}

// Stores alone, to a footprint that the L2 holds, with lanes `stride` words apart.
__global__ void storeRate(u32* to, int stride, int words, int steps) {
  u32* mine = to + threadId() * stride % (MB * 2);
  for (int step = 0; step < steps; step++) asm volatile("st.global.u32 [%0], %1;" ::"l"(mine + step % words), "r"(step));
}

void *to, *from;

template <class T, int FIELDS> void measure(const char* type) {
  int blocks = std::min<int>(4096, 12 * MB / 256 / FIELDS / sizeof(T));
  byField<T, FIELDS, FIELDS, true><<<blocks, 256>>>((T*)to, (T*)from, ~0), name("%d x %s, read and written", FIELDS, type);
  byField<T, FIELDS, FIELDS, false><<<blocks, 256>>>((T*)to, (T*)from, ~0), name("%d x %s, written", FIELDS, type);
  byField<T, FIELDS, 1, false><<<blocks, 256>>>((T*)to, (T*)from, ~0), name("%d x %s, one written", FIELDS, type);
  byField<T, FIELDS, 0, true><<<blocks, 256>>>((T*)to, (T*)from, ~0), name("%d x %s, read", FIELDS, type);
  inTurn<T, FIELDS><<<blocks, 256>>>((T*)to, (T*)from), name("%d x %s, in turn", FIELDS, type);
  inTurn<T, FIELDS><<<blocks, 256>>>((T*)to, (T*)to), name("%d x %s, in place", FIELDS, type);
}

int main() {
  to = zeros<u8>(128 * MB), from = filled(6 * MB, unit);
  measure<u8, 1>("u8"), measure<u8, 3>("u8"), measure<u8, 4>("u8"), measure<u8, 16>("u8");
  measure<float, 2>("f32"), measure<float, 3>("f32"), measure<float, 6>("f32"), measure<float, 8>("f32"), measure<float, 16>("f32"), measure<float, 32>("f32");
  measure<double, 3>("f64");
  for (int blocks : {8, SMS})
    for (int stride : {1, 2, 3, 4, 8, 16, 32})
      for (int words : {1, stride})
        if (storeRate<<<blocks, 512>>>((u32*)to, stride, words, 64), name("stores %d words apart, to %d in turn, %d SMs", stride, words, blocks); stride == 1) break;
  byField<float, 8, 1, false><<<16384, 256>>>((float*)to, nullptr, ~0), name("a word of each sector of 128 MB");
  byField<float, 4, 4, false><<<32768, 256>>>((float*)to, nullptr, ~0), name("4 x f32, written, 128 MB");
}
