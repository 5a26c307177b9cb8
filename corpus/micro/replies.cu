// Which SMs share the L2's replies, and where blocks go.
// run.sh joins the label of each `counted` launch with the sectors that the L2 was asked for.
#include <cooperative_groups.h>
#include <functional>
#include <set>
#include <string>

#include "common.cuh"

constexpr int STEPS = 256, IDLE = -1;
constexpr size_t ONE_BLOCK_AN_SM = 120 * KB;

struct PerSm { int of[SMS]; };
template <class F> PerSm perSm(F value) {
  PerSm all;
  for (int sm = 0; sm < SMS; sm++) all.of[sm] = value(sm);
  return all;
}

__device__ u64 startAt;
__device__ u64 nanoseconds() {
  u64 t;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(t));
  return t;
}

// At each tick of the clock that all SMs share, an SM waits for its delay and then reads `lanes` words of the next line.
__global__ void countedPaced(const char* data, PerSm delays, int lanes, int lanesApart) {
  int delay = delays.of[smId()];
  if (delay == IDLE) return;
  u64 proposed = (nanoseconds() + 30000) & ~2047ull, earlier = threadIdx.x ? 0 : atomicCAS((unsigned long long*)&startAt, 0, proposed);
  u64 start = __shfl_sync(~0u, earlier ? earlier : proposed, 0);
  u32 sum = 0;
  for (int step = 0; step < STEPS; step++) {
    while (nanoseconds() < start + 2048 * step) {}
    for (u32 t = now(); now() - t < delay;) {}
    if (threadIdx.x < lanes) sum += load<4, false>(data + step * 4224 + 4 * (threadIdx.x + (delay & 1) * lanesApart));
  }
  keep(sum);
}

__global__ void warmUp(const uint4* data) {
  for (int i = threadIdx.x; i < STEPS * 4224 / 16; i += blockDim.x) keep(load<16, false>(data + i));
}

__global__ void notePlace(int cycles) {
  if (threadIdx.x == 0) result[blockIdx.y * gridDim.x + blockIdx.x] = smId();
  for (u32 t = now(); now() - t < cycles;) {}
}

/** Two SMs are in one GPC if a cluster has held both. */
std::vector<int> findGpcs() {
  std::vector<int> gpc(SMS);
  std::iota(gpc.begin(), gpc.end(), 0);
  for (u32 size : {2, 4, 6, 8}) {
    cudaLaunchAttribute cluster{cudaLaunchAttributeClusterDimension};
    cluster.val.clusterDim = {size, 1, 1};
    cudaLaunchConfig_t config{4080, 128, 0, 0, &cluster, 1};
    cudaLaunchKernelEx(&config, notePlace, 5000);
    auto sms = results(4080);
    for (int block = 0; block < 4080; block++) {
      auto [kept, merged] = std::minmax({gpc[sms[block]], gpc[sms[block / size * size]]});
      std::replace(gpc.begin(), gpc.end(), merged, kept);
    }
  }
  return gpc;
}

int main() {
  char* data = randomBytes(32 * MB);
  for (auto kernel : {(void*)countedPaced, (void*)notePlace})
    cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, ONE_BLOCK_AN_SM);
  auto gpc = findGpcs();
  fprintf(stderr, "lowest SM of each SM's GPC:");
  for (int each : gpc) fprintf(stderr, " %d", each);
  for (auto [threads, kb] : {std::pair{128, 120}, {128, 100}, {128, 70}, {256, 100}, {256, 0}, {32, 0}, {1024, 0}})
    for (dim3 grid : {dim3(64), dim3(16, 16), dim3(600)}) {
      notePlace<<<grid, threads, kb * KB>>>(20000);
      fprintf(stderr, "\nSMs of %u x %u blocks of %d with %d KB:", grid.x, grid.y, threads, kb);
      for (u64 sm : results(grid.x * grid.y)) fprintf(stderr, " %d", int(sm));
    }
  fprintf(stderr, "\n");

  auto paced = [&](std::string label, std::function<int(int)> delay, bool isCold = false, int lanes = 32, int lanesApart = 0) {
    u64 zero = 0;
    cudaMemcpyToSymbol(startAt, &zero, 8);
    if (isCold) evictL2();
    else warmUp<<<SMS, 1024>>>((uint4*)data);
    PerSm delays = perSm(delay);
    countedPaced<<<SMS, 32, ONE_BLOCK_AN_SM>>>(data, delays, lanes, lanesApart), finish();
    int readers = SMS - std::count(delays.of, delays.of + SMS, IDLE);
    printf("%s, %d B, %s\t%d\n", label.c_str(), 4 * lanes, isCold ? "cold" : "warm", readers * STEPS * ((lanes + 7) / 8));
  };
  auto pair = [](int a, int b, int delay = 0) { return [=](int sm) { return sm == a ? 0 : sm == b ? delay : IDLE; }; };
  using std::to_string;
  std::vector<int> mates;
  for (int sm = 0; sm < SMS; sm++) if (gpc[sm] == gpc[4]) mates.push_back(sm);
  for (int other = 1; other < SMS; other += 2) paced("SMs 4 and " + to_string(other), pair(4, other), true);
  for (int other : {5, mates[2], mates[4], mates[6], 6, 8})
    for (int delay : {0, 40, 80, 160, 320, 640})
      for (bool isCold : {false, true}) paced("SMs 4 and " + to_string(other) + ", " + to_string(delay) + " apart", pair(4, other, delay), isCold);
  for (bool isCold : {false, true}) {
    for (int lanes : {1, 8, 16, 32}) paced("all SMs", [](int) { return 0; }, isCold, lanes);
    paced("all SMs, either half of the line", [](int sm) { return sm & 1; }, isCold, 16, 16);
    paced("all SMs, overlapping sectors", [](int sm) { return sm & 1; }, isCold, 16, 8);
    for (int count : {3, 4, 6, 8, 12, 16})
      paced(to_string(count) + " of a GPC", [&](int sm) { return gpc[sm] == gpc[4] && sm <= mates[std::min<int>(count, mates.size()) - 1] ? 0 : IDLE; }, isCold);
  }
}
