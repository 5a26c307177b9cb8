// Graphs, cooperative launches and the heap of kernels. It runs the cases that its arguments name.
#include <cooperative_groups.h>
#include "check.h"

// Appends a digit, so that a number shows the order of its launches.
__global__ void append(int *number, int digit) { *number = 10 * *number + digit; }
__global__ void add(int *sum, const int *other) { *sum += *other; }
__global__ void dawdle() { for (int i = 0; i < 20; i++) __nanosleep(4000); }

int *numbers, *seen;
cudaStream_t first, second;

void count(void *calls) { ++*(int *)calls; }

float timeOf(cudaGraph_t graph) {
  cudaGraphExec_t ready;
  cudaEvent_t start, end;
  float milliseconds;
  OK(cudaGraphInstantiate(&ready, graph));
  cudaEventCreate(&start), cudaEventCreate(&end), cudaGraphLaunch(ready, first);
  cudaEventRecord(start, first), cudaGraphLaunch(ready, first), cudaEventRecord(end, first), cudaEventSynchronize(end);
  OK(cudaEventElapsedTime(&milliseconds, start, end));
  return milliseconds;
}

void captured() {
  cudaGraph_t graph;
  cudaGraphExec_t ready;
  cudaEvent_t fork, join;
  int calls = 0, *scratch;
  size_t nodes;
  cudaEventCreate(&fork), cudaEventCreate(&join);
  auto capture = [&](int digit) {
    OK(cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal));
    cudaMemsetAsync(numbers + 1, 0, 4, first);
    cudaEventRecord(fork, first), cudaStreamWaitEvent(second, fork);
    append<<<1, 1, 0, first>>>(numbers, digit);
    dawdle<<<1, 1, 0, second>>>(), append<<<1, 1, 0, second>>>(numbers + 1, 5);
    cudaEventRecord(join, second), cudaStreamWaitEvent(first, join);
    add<<<1, 1, 0, first>>>(numbers, numbers + 1);
    cudaMemcpyAsync(seen, numbers, 4, cudaMemcpyDefault, first), cudaLaunchHostFunc(first, count, &calls);
    OK(cudaStreamEndCapture(first, &graph));
  };
  capture(1);
  EXPECT(!cudaDeviceSynchronize() && calls == 0 && !cudaGraphGetNodes(graph, nullptr, &nodes) && nodes == 7);
  OK(cudaGraphInstantiate(&ready, graph));
  cudaGraphDestroy(graph), cudaGraphLaunch(ready, second), cudaGraphLaunch(ready, second), cudaStreamSynchronize(second);
  EXPECT(*seen == 66 && calls == 2);
  cudaGraphExecUpdateResultInfo outcome;
  capture(3);
  OK(cudaGraphExecUpdate(ready, graph, &outcome));
  cudaGraphLaunch(ready, first), cudaStreamSynchronize(first);
  EXPECT(*seen == 668);

  cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal);
  cudaMallocAsync(&scratch, 4, first), cudaMemsetAsync(scratch, 1, 4, first);
  cudaMemcpyAsync(seen, scratch, 4, cudaMemcpyDefault, first), cudaFreeAsync(scratch, first);
  cudaStreamEndCapture(first, &graph), timeOf(graph);
  EXPECT(*seen == 0x01010101);
}

void misused() {
  cudaGraph_t graph;
  cudaEvent_t fork;
  cudaEventCreate(&fork);
  FAILS(cudaStreamBeginCapture(cudaStreamLegacy, cudaStreamCaptureModeGlobal), cudaErrorStreamCaptureUnsupported);
  FAILS(cudaStreamEndCapture(first, &graph), cudaErrorIllegalState);
  cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal);
  FAILS(cudaStreamSynchronize(first), cudaErrorStreamCaptureUnsupported);
  FAILS(cudaStreamEndCapture(first, &graph), cudaErrorStreamCaptureInvalidated);
  cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal);
  FAILS(cudaMemsetAsync(numbers, 0, 4, cudaStreamLegacy), cudaErrorStreamCaptureImplicit);
  FAILS(cudaStreamEndCapture(first, &graph), cudaErrorStreamCaptureInvalidated);
  cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal);
  cudaEventRecord(fork, first), cudaStreamWaitEvent(second, fork), dawdle<<<1, 1, 0, second>>>();
  FAILS(cudaStreamEndCapture(first, &graph), cudaErrorStreamCaptureUnjoined);
}

void built() {
  cudaGraph_t graph, pair;
  cudaGraphExec_t ready;
  cudaGraphNode_t one, two, cleared, copied;
  int digit = 1;
  void *arguments[] = {&numbers, &digit};
  cudaKernelNodeParams kernel = {(void *)append, 1, 1, 0, arguments};
  cudaMemsetParams clearing = {numbers, 0, 7, 4, 1, 1};
  cudaGraphCreate(&graph, 0);
  OK(cudaGraphAddKernelNode(&one, graph, nullptr, 0, &kernel));
  digit = 2;
  OK(cudaGraphAddKernelNode(&two, graph, &one, 1, &kernel));
  OK(cudaGraphAddMemcpyNode1D(&copied, graph, &two, 1, seen, numbers, 4, cudaMemcpyDeviceToHost));
  OK(cudaGraphAddMemsetNode(&cleared, graph, nullptr, 0, &clearing));
  OK(cudaGraphAddDependencies(graph, &cleared, &one, nullptr, 1));
  OK(cudaGraphInstantiate(&ready, graph));
  EXPECT(!cudaGraphLaunch(ready, 0) && !cudaDeviceSynchronize() && *seen == 712);
  digit = 9;
  OK(cudaGraphExecKernelNodeSetParams(ready, one, &kernel));
  OK(cudaGraphNodeSetEnabled(ready, two, 0));
  EXPECT(!cudaGraphLaunch(ready, 0) && !cudaDeviceSynchronize() && *seen == 79);

  cudaKernelNodeParams slow = {(void *)dawdle, 1, 1};
  cudaGraphCreate(&pair, 0), cudaGraphAddKernelNode(&one, pair, nullptr, 0, &slow), cudaGraphAddKernelNode(&two, pair, nullptr, 0, &slow);
  float sideBySide = timeOf(pair);
  cudaGraphAddDependencies(pair, &one, &two, nullptr, 1);
  EXPECT(timeOf(pair) > 1.5 * sideBySide);
}

// Each round, a block takes the value of the next one.
__global__ void rotate(volatile int *values, int rounds) {
  auto grid = cooperative_groups::this_grid();
  for (int value = blockIdx.x; rounds--; grid.sync()) {
    if (threadIdx.x == 0) values[blockIdx.x] = value;
    grid.sync();
    value = values[(blockIdx.x + 1) % gridDim.x];
  }
}

void cooperative() {
  int rounds = 4, last;
  void *arguments[] = {&numbers, &rounds};
  OK(cudaLaunchCooperativeKernel((void *)rotate, 20, 64, arguments));
  EXPECT(!cudaMemcpy(&last, numbers + 19, 4, cudaMemcpyDefault) && last == 2);
  FAILS(cudaLaunchCooperativeKernel((void *)rotate, 9999, 64, arguments), cudaErrorCooperativeLaunchTooLarge);
}

struct Link { int value; Link *next; };
__device__ Link *chains[64];
__global__ void grow() { for (int i = 0; i < 3; i++) chains[threadIdx.x] = new Link{int(threadIdx.x), chains[threadIdx.x]}; }
__global__ void drain(int *total) {
  for (Link *link = chains[threadIdx.x], *next; link; link = next) atomicAdd(total, link->value), next = link->next, delete link;
}
__global__ void grab(int *got, size_t bytes) {
  void *block = malloc(bytes);
  *got = block != nullptr;
  if (block) *(volatile char *)block = 1, free(block);
}

void heap() {
  OK(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 32 << 20));
  *seen = 0, grow<<<1, 64>>>(), drain<<<1, 64>>>(seen);
  EXPECT(!cudaDeviceSynchronize() && *seen == 3 * 63 * 32);
  for (int megabytes : {20, 20, 40}) EXPECT((grab<<<1, 1>>>(seen, megabytes << 20), !cudaDeviceSynchronize()) && *seen == (megabytes < 32));
}

int main(int argc, char **argv) {
  cudaMalloc(&numbers, 400), cudaMemset(numbers, 0, 400), cudaMallocHost(&seen, 4);
  cudaStreamCreate(&first), cudaStreamCreate(&second), cudaDeviceSynchronize();
  CASE(heap) CASE(captured) CASE(misused) CASE(built) CASE(cooperative)
}
