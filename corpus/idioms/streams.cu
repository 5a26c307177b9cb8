// Kernels that follow or overlap one another, with warm caches. It times itself, and prints a name and microseconds.
#include <algorithm>
#include <functional>

#include "idioms.cuh"

__global__ void compute(float* out, int steps) {
  float x = threadIdx.x, y = 1;
  for (int step = 0; step < steps; step++) x = x * .5f + y, y = y * .25f + x;
  out[threadId()] = x;
}

__global__ void move(float4* to, const float4* from, int count) {
  for (int i = threadId(); i < count; i += gridDim.x * blockDim.x) to[i] = from[i];
}

// Holds the GPU until the host has queued all that follows.
__global__ void pause() {
  for (int i = 0; i < 40; i++) __nanosleep(8000);
}

cudaStream_t streams[4];

void measure(const char* label, std::function<void()> work) {
  cudaEvent_t start, end, done;
  cudaEventCreate(&start), cudaEventCreate(&end), cudaEventCreateWithFlags(&done, cudaEventDisableTiming);
  float times[3];
  for (float& time : times) {
    pause<<<1, 1, 0, streams[0]>>>(), cudaEventRecord(start, streams[0]);
    for (int i = 1; i < 4; i++) cudaStreamWaitEvent(streams[i], start);
    work();
    for (int i = 1; i < 4; i++) cudaEventRecord(done, streams[i]), cudaStreamWaitEvent(streams[0], done);
    cudaEventRecord(end, streams[0]), cudaEventSynchronize(end), cudaEventElapsedTime(&time, start, end);
  }
  name("%s\t%.1f", label, 1000 * std::min(times[1], times[2]));
}

int main() {
  for (auto& stream : streams) cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  float4 *from = zeros<float4>(4 * MB), *to = zeros<float4>(4 * MB);
  float* out = zeros<float>(MB);
  cudaDeviceSynchronize();
  auto computing = [&](int stream, int blocks, int steps) { compute<<<blocks, 128, 0, streams[stream]>>>(out + stream * 256 * KB, steps); };
  auto moving = [&](int stream, int blocks, int megabytes) {
    move<<<blocks, 256, 0, streams[stream]>>>(to + stream * MB, from + stream * MB, megabytes * MB / 16);
  };
  measure("20 short kernels in one stream", [&] { for (int i = 0; i < 20; i++) computing(0, SMS, 16); });
  measure("8 copies of 4 MB in one stream", [&] { for (int i = 0; i < 8; i++) moving(0, 1024, 4); });
  measure("4 narrow kernels in one stream", [&] { for (int i = 0; i < 4; i++) computing(0, 32, 4096); });
  measure("4 narrow kernels in 4 streams", [&] { for (int i = 0; i < 4; i++) computing(i, 32, 8192); });
  measure("2 full kernels in 2 streams", [&] { for (int i = 0; i < 2; i++) computing(i, SMS * 12, 1024); });
  measure("4 copies of 16 MB in 4 streams", [&] { for (int i = 0; i < 4; i++) moving(i, SMS, 16); });
  measure("a copy beside arithmetic", [&] { moving(0, SMS * 4, 48), computing(1, SMS * 4, 4096); });
  measure("a long kernel beside 8 short ones", [&] { computing(0, SMS, 12288); for (int i = 0; i < 8; i++) moving(1, 256, 2); });
}
