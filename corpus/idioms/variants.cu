// Ways to do one job that a programmer would choose among. A name's part before the colon is the job.
#include "idioms.cuh"

float *a, *b, *c;

template <int TILE, int PAD> __global__ void transposeTiled(float* to, const float* from, int n) {
  __shared__ float tile[TILE][TILE + PAD];
  int x = blockIdx.x * TILE, y = blockIdx.y * TILE;
  for (int row = threadIdx.y; row < TILE; row += blockDim.y) tile[row][threadIdx.x] = from[(y + row) * n + x + threadIdx.x];
  __syncthreads();
  for (int row = threadIdx.y; row < TILE; row += blockDim.y) to[(x + row) * n + y + threadIdx.x] = tile[threadIdx.x][row];
}

__global__ void transposePlain(float* to, const float* from, int n) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  to[x * n + y] = from[y * n + x];
}

void transposes() {
  constexpr int N = 1536;
  transposePlain<<<{N / 32, N / 8}, {32, 8}>>>(c, a, N), name("transpose: plain, 32 x 8");
  transposePlain<<<{N / 8, N / 32}, {8, 32}>>>(c, a, N), name("transpose: plain, 8 x 32");
  transposeTiled<32, 0><<<{N / 32, N / 32}, {32, 8}>>>(c, a, N), name("transpose: tiles of 32");
  transposeTiled<32, 1><<<{N / 32, N / 32}, {32, 8}>>>(c, a, N), name("transpose: padded tiles of 32");
  transposeTiled<32, 1><<<{N / 32, N / 32}, {32, 32}>>>(c, a, N), name("transpose: padded tiles of 32, 1024 threads");
}

// Each thread works out EACH x EACH results.
template <int SIDE, int EACH> __global__ void product(float* out, const float* left, const float* right, int n) {
  constexpr int TILE = SIDE * EACH;
  __shared__ float rows[TILE][SIDE], columns[SIDE][TILE];
  int x = threadIdx.x, y = threadIdx.y, top = blockIdx.y * TILE + y, first = blockIdx.x * TILE + x;
  float sums[EACH][EACH] = {};
  for (int start = 0; start < n; start += SIDE) {
    for (int i = 0; i < TILE; i += SIDE) rows[y + i][x] = left[(top + i) * n + start + x], columns[y][x + i] = right[(start + y) * n + first + i];
    __syncthreads();
#pragma unroll
    for (int k = 0; k < SIDE; k++)
      for (int i = 0; i < EACH; i++)
        for (int j = 0; j < EACH; j++) sums[i][j] += rows[y + i * SIDE][k] * columns[k][x + j * SIDE];
    __syncthreads();
  }
  for (int i = 0; i < EACH; i++)
    for (int j = 0; j < EACH; j++) out[(top + i * SIDE) * n + first + j * SIDE] = sums[i][j];
}

template <int SIDE, int EACH> void multiply() {
  constexpr u32 N = 384, BLOCKS = N / SIDE / EACH;
  product<SIDE, EACH><<<{BLOCKS, BLOCKS}, {SIDE, SIDE}>>>(c, a, b, N), name("product: %d x %d threads, %d x %d each", SIDE, SIDE, EACH, EACH);
}

__global__ void blur(float* to, const float* from, int n) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  float sum = 0;
  for (int dy = -2; dy <= 2; dy++)
    for (int dx = -2; dx <= 2; dx++) sum += from[min(max(y + dy, 0), n - 1) * n + min(max(x + dx, 0), n - 1)];
  to[y * n + x] = sum / 25;
}

// Field f of particle i is at i * PARTICLE + f * FIELD.
template <int PARTICLE, int FIELD> __global__ void advance(float* particles) {
  float* own = particles + threadId() * PARTICLE;
  for (int axis = 0; axis < 3; axis++) own[axis * FIELD] += own[(3 + axis) * FIELD] * .01f;
}

enum Summing { INTERLEAVED, HALVED, SHUFFLED };
template <Summing HOW> __global__ void sum(float* out, const float* values, int each) {
  __shared__ float sums[256];
  float own = 0;
  for (int i = 0; i < each; i++) own += values[i * gridDim.x * 256 + threadId()];
  u32 t = threadIdx.x;
  if (HOW == SHUFFLED) {
    for (int step = 16; step > 0; step /= 2) own += __shfl_down_sync(~0, own, step);
    if (t % 32 == 0) atomicAdd(out + blockIdx.x, own);
    return;
  }
  sums[t] = own;
  for (u32 step = 1; step < 256; step *= 2) {
    __syncthreads();
    if (HOW == INTERLEAVED && t % (2 * step) == 0) sums[t] += sums[t + step];
    if (HOW == HALVED && t < 128 / step) sums[t] += sums[t + 128 / step];
  }
  if (t == 0) out[blockIdx.x] = sums[0];
}

template <int COPIES> __global__ void histogram(u32* bins, const float* values, int each) {
  __shared__ u32 own[COPIES ? COPIES : 1][256];
  for (int copy = 0; copy < COPIES; copy++) own[copy][threadIdx.x] = 0;
  __syncthreads();
  for (int i = 0; i < each; i++) {
    float value = values[i * gridDim.x * 256 + threadId()];
    atomicAdd((COPIES ? own[threadIdx.x % (COPIES ? COPIES : 1)] : bins) + int(value * value * 256), 1);
  }
  __syncthreads();
  for (int copy = 0; copy < COPIES; copy++) atomicAdd(bins + threadIdx.x, own[copy][threadIdx.x]);
}

template <int LANES> __global__ void sparseRows(float* out, const float* values, const u32* columns, const float* x, int length) {
  u32 row = threadId() / LANES;
  float own = 0;
  for (int i = threadId() % LANES; i < length; i += LANES) own += values[row * length + i] * x[columns[row * length + i]];
  for (int step = LANES / 2; step > 0; step /= 2) own += __shfl_down_sync(~0, own, step);
  if (threadId() % LANES == 0) out[row] = own;
}

// 56 values stay live, so a cap on registers makes it spill.
template <int BLOCKS> __global__ void __launch_bounds__(256, BLOCKS) relax(float* out, const float* in, int steps) {
  float cells[56];
#pragma unroll
  for (int i = 0; i < 56; i++) cells[i] = in[i * 256 + threadId()];
  for (int step = 0; step < steps; step++)
#pragma unroll
    for (int i = 0; i < 56; i++) cells[i] = cells[i] * .5f + cells[(i + 7) % 56] * cells[(i + 19) % 56];
  float total = 0;
#pragma unroll
  for (int i = 0; i < 56; i++) total += cells[i];
  out[threadId()] = total;
}

__constant__ float constantTable[1024];
enum Place { CONSTANT, SHARED, GLOBAL, COMPUTED };
template <Place WHERE> __global__ void lookUp(float* out, const float* in, const float* table) {
  __shared__ float copy[1024];
  if (WHERE == SHARED) {
    for (int i = threadIdx.x; i < 1024; i += 256) copy[i] = table[i];
    __syncthreads();
  }
  float x = in[threadId()];
  for (int round = 0; round < 16; round++) {
    int at = (int(x * 1024) + round) % 1024;
    x = WHERE == CONSTANT ? constantTable[at] : WHERE == SHARED ? copy[at] : WHERE == GLOBAL ? table[at] : fabsf(sinf(at));
  }
  out[threadId()] = x;
}

template <class T> __global__ void invert(T* pixels) {
  T piece = pixels[threadId()];
  for (int i = 0; i < sizeof(T); i++) ((u8*)&piece)[i] ^= 255;
  pixels[threadId()] = piece;
}

template <bool TILED, bool FAST> __global__ void forces(float* out, const float4* bodies, int count) {
  extern __shared__ float4 tile[];
  float4 own = bodies[threadId()];
  float pull = 0;
  for (int start = 0; start < count; start += blockDim.x) {
    if (TILED) __syncthreads(), tile[threadIdx.x] = bodies[start + threadIdx.x], __syncthreads();
    for (int i = 0; i < blockDim.x; i++) {
      float4 other = TILED ? tile[i] : bodies[start + i];
      float x = other.x - own.x, y = other.y - own.y, z = other.z - own.z, square = x * x + y * y + z * z + .01f;
      pull += FAST ? other.w * rsqrtf(square) : other.w / sqrtf(square);
    }
  }
  out[threadId()] = pull;
}

__global__ void scale(float* to, const float* from, int count) {
  for (int i = threadId(); i < count; i += gridDim.x * blockDim.x) to[i] = 2 * from[i];
}

int main() {
  a = filled(4 * MB, unit), b = filled(MB, unit), c = zeros<float>(4 * MB);
  transposes();
  multiply<8, 1>(), multiply<16, 1>(), multiply<32, 1>(), multiply<16, 2>(), multiply<8, 4>(), multiply<16, 4>();
  for (auto [x, y] : {std::pair{32u, 1u}, {32, 8}, {4, 64}, {1, 128}, {32, 32}}) blur<<<{1024 / x, 1024 / y}, {x, y}>>>(c, a, 1024), name("blur: blocks of %d x %d", x, y);
  advance<1, 512 * KB><<<2048, 256>>>(c), name("particles: an array a field");
  advance<6, 1><<<2048, 256>>>(c), name("particles: structures of 6");
  advance<8, 1><<<2048, 256>>>(c), name("particles: structures of 8");
  sum<INTERLEAVED><<<8192, 256>>>(c, a, 1), name("sum: interleaved"), sum<HALVED><<<8192, 256>>>(c, a, 1), name("sum: halved");
  sum<SHUFFLED><<<8192, 256>>>(c, a, 1), name("sum: shuffled"), sum<HALVED><<<1024, 256>>>(c, a, 8), name("sum: halved, 8 each");
  sum<SHUFFLED><<<64, 256>>>(c, a, 128), name("sum: shuffled, 128 each");
  histogram<0><<<512, 256>>>((u32*)c, a, 4), name("histogram: global"), histogram<1><<<2048, 256>>>((u32*)c, a, 1), name("histogram: shared, 1 each");
  histogram<1><<<128, 256>>>((u32*)c, a, 16), name("histogram: shared, 16 each"), histogram<8><<<512, 256>>>((u32*)c, a, 4), name("histogram: 8 copies, 4 each");
  u32* columns = filled(2 * MB, [](u32 i) { return (i / 48 + mix(i) % 2048) % MB; });
  sparseRows<1><<<128, 256>>>(c, a, columns, b, 48), name("sparse rows: 1 lane"), sparseRows<4><<<512, 256>>>(c, a, columns, b, 48), name("sparse rows: 4 lanes");
  sparseRows<32><<<4096, 256>>>(c, a, columns, b, 48), name("sparse rows: 32 lanes");
  relax<1><<<528, 256>>>(c, a, 16), name("registers: no cap"), relax<4><<<528, 256>>>(c, a, 16), name("registers: 64");
  relax<5><<<528, 256>>>(c, a, 16), name("registers: 48"), relax<8><<<528, 256>>>(c, a, 16), name("registers: 32");
  cudaMemcpyToSymbol(constantTable, b, sizeof constantTable, 0, cudaMemcpyDeviceToDevice);
  lookUp<CONSTANT><<<1024, 256>>>(c, a, b), name("table: constant"), lookUp<SHARED><<<1024, 256>>>(c, a, b), name("table: shared");
  lookUp<GLOBAL><<<1024, 256>>>(c, a, b), name("table: global"), lookUp<COMPUTED><<<1024, 256>>>(c, a, b), name("table: computed");
  invert<<<16384, 256>>>((u8*)c), name("pixels: a byte each"), invert<<<4096, 256>>>((u32*)c), name("pixels: 4 bytes each");
  invert<<<1024, 256>>>((uint4*)c), name("pixels: 16 bytes each");
  for (int threads : {64, 512}) {
    forces<false, true><<<16384 / threads, threads>>>(c, (float4*)a, 512), name("forces: rsqrt, blocks of %d", threads);
    forces<true, true><<<16384 / threads, threads, 16 * threads>>>(c, (float4*)a, 512), name("forces: rsqrt, tiles of %d", threads);
    forces<true, false><<<16384 / threads, threads, 16 * threads>>>(c, (float4*)a, 512), name("forces: division, tiles of %d", threads);
  }
  for (auto [blocks, threads] : {std::pair{65536, 32}, {16384, 128}, {2048, 1024}, {SMS, 256}, {SMS * 8, 256}})
    scale<<<blocks, threads>>>(c, a, 2 * MB), name("scaling: %d blocks of %d", blocks, threads);
}
