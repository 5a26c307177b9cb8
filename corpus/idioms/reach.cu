// Accesses that are spread over many pages, launches of few and of idle blocks, and lists that are ranked by a race.
#include "idioms.cuh"

__global__ void gather(const u32* data, u32* out, u32 words, int steps) {
  u32 at = threadId();
  for (int step = 0; step < steps; step++) at = mix(at + step + data[__umulhi(mix(at), words)]);
  out[threadId()] = at;
}

__global__ void column(const u32* data, u32* out, u32 pitch, int rows) {
  u32 sum = 0;
  for (int row = 0; row < rows; row++) sum += data[size_t(row) * pitch + threadId()];
  out[threadId()] = sum;
}

__global__ void nothing(u32* out) { if (out == nullptr) *out = 1; }
__global__ void store(u32* out) { out[threadId()] = 1; }
__global__ void copy(u32* out, const u32* data) { out[threadId()] = data[threadId()]; }

// A node is its successor above its distance from it. Threads read nodes that others are changing.
__global__ void jump(u64* nodes, u32 end) {
  for (u64 node = nodes[threadId()]; node >> 32 != end;) {
    u64 next = nodes[node >> 32];
    nodes[threadId()] = node = next + u32(node);
  }
}

int main() {
  u32 *data = zeros<u32>(512 * MB), *out = zeros<u32>(4 * MB);
  for (u32 megabytes : {16, 128, 512, 2048}) {
    gather<<<1, 1>>>(data, out, megabytes * (MB / 4), 64), name("gather in %d MB, one thread", megabytes);
    gather<<<SMS, 32>>>(data, out, megabytes * (MB / 4), 16), name("gather in %d MB, a warp an SM", megabytes);
    gather<<<SMS * 2, 1024>>>(data, out, megabytes * (MB / 4), 4), name("gather in %d MB, full", megabytes);
    column<<<32, 128>>>(data, out, megabytes * (MB / 4) / 512, 512), name("columns of %d MB", megabytes);
  }
  for (auto [blocks, threads] : {std::pair{1, 32}, {SMS, 256}, {1024, 256}, {16384, 32}, {16384, 256}, {4096, 1024}}) {
    nothing<<<blocks, threads>>>(out), name("nothing, %d x %d", blocks, threads);
    store<<<blocks, threads>>>(out), name("store, %d x %d", blocks, threads);
    copy<<<blocks, threads>>>(out, data), name("copy, %d x %d", blocks, threads);
  }
  for (u32 count : {64 * KB, 266 * KB})
    for (u32 step : {1u, 40503u}) {
      auto node = [&](u32 i) { return u64(i == count - 1 ? count : (i + step) % count) << 32 | 1; };
      jump<<<count / 256, 256>>>(filled(count, node), count), name("pointer jumping, %d nodes %d apart", count, step);
    }
}
