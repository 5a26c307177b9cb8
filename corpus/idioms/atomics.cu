// Atomics that many threads aim at few addresses.
#include "idioms.cuh"

enum Kind { ADD, MAX, EXCHANGE, COMPARE };
const char* KINDS[] = {"add", "max", "exch", "cas"};

template <class T, Kind KIND, bool RETURNS> __global__ void hot(T* cells, T* out, u32 mask, int lanes, int steps) {
  if (threadIdx.x % 32 >= lanes) return;
  T sum = 0;
  for (int step = 0; step < steps; step++) {
    T* cell = cells + ((threadId() + step * gridDim.x * blockDim.x) & mask);
    T value = threadId() + step + 1, old;
    if constexpr (KIND == ADD) old = atomicAdd(cell, value);
    if constexpr (KIND == MAX) old = atomicMax(cell, value);
    if constexpr (KIND == EXCHANGE) old = atomicExch(cell, value);
    if constexpr (KIND == COMPARE) old = atomicCAS(cell, value, value + 1);
    if (RETURNS) sum += old;
  }
  if (RETURNS) out[threadId()] = sum;
}

// The compiler can see that all lanes have one address.
template <class T, Kind KIND> __global__ void total(T* cell, const T* values) {
  if constexpr (KIND == ADD) atomicAdd(cell, values[threadId()]);
  else atomicMax(cell, values[threadId()]);
}

__global__ void minimumByCompare(float* least, const float* values) {
  float value = values[threadId()];
  for (int old = *(int*)least, assumed = ~old; assumed != old;)
    assumed = old, old = atomicCAS((int*)least, assumed, __float_as_int(fminf(value, __int_as_float(assumed))));
}

template <class T> __global__ void inShared(T* out, u32 mask, int steps) {
  __shared__ T bins[1024];
  bins[threadIdx.x] = 0;
  __syncthreads();
  for (int step = 0; step < steps; step++) atomicAdd(bins + (mix(threadId() * steps + step) & mask), T(step + 2));
  __syncthreads();
  out[threadId()] = bins[threadIdx.x];
}

void *cells, *out;

template <class T, Kind KIND, bool RETURNS> void measure(const char* type) {
  for (auto [mask, lanes, steps] : {std::tuple{0, 32, 2}, {0, 1, 32}, {31, 32, 16}, {MB - 1, 32, 256}})
    hot<T, KIND, RETURNS><<<SMS, 256>>>((T*)cells, (T*)out, mask, lanes, steps),
        name("%s.%s.%s, %d lanes on %d cells", RETURNS ? "atom" : "red", KINDS[KIND], type, lanes, mask + 1);
}

int main() {
  cells = zeros<u64>(MB), out = zeros<u64>(MB);
  measure<u32, ADD, false>("u32"), measure<u32, ADD, true>("u32"), measure<u32, MAX, false>("u32"), measure<u64, ADD, false>("u64");
  measure<float, ADD, false>("f32"), measure<float, ADD, true>("f32"), measure<double, ADD, false>("f64");
  measure<u32, EXCHANGE, true>("u32"), measure<u32, COMPARE, true>("u32"), measure<u64, COMPARE, true>("u64");
  float* values = filled(256 * KB, unit);
  total<u32, ADD><<<1024, 256>>>((u32*)cells, (u32*)values), name("total, add.u32");
  total<u32, MAX><<<1024, 256>>>((u32*)cells, (u32*)values), name("total, max.u32");
  total<u64, ADD><<<512, 256>>>((u64*)cells, (u64*)values), name("total, add.u64");
  total<float, ADD><<<256, 256>>>((float*)cells, values), name("total, add.f32");
  for (int blocks : {16, 256}) minimumByCompare<<<blocks, 256>>>(filled(1, [](u32) { return 2.f; }), values), name("minimum by cas, %d blocks", blocks);
  for (u32 mask : {0, 15, 255, 1023}) {
    inShared<<<SMS, 1024>>>((u32*)out, mask, 32), name("shared u32, %d bins", mask + 1);
    inShared<<<SMS, 1024>>>((float*)out, mask, 8), name("shared f32, %d bins", mask + 1);
    inShared<<<SMS, 1024>>>((double*)out, mask, 8), name("shared f64, %d bins", mask + 1);
  }
}
