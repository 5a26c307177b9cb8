// Ways in which a program starts, prints, goes wrong and ends. The first argument picks one.
#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>
#include "check.h"

__global__ void greet(int n) { printf("kernel %d\n", n); }
__global__ void shift(int *data, int by) { data[threadIdx.x] = data[threadIdx.x + by] + 1; }
__global__ void forever(volatile int *flag) { while (*flag == 0) {} }

static int image[1 << 23]; // reaches into device addresses if the program loads at a fixed address

int main(int, char **argv) {
  auto is = [&](const char *name) { return !strcmp(argv[1], name); };
  int *data, number = 0;
  OK(cudaMallocManaged(&data, 32 * sizeof(int)));
  OK(cudaMemcpy(data, image + (1 << 23) - 32, 32 * sizeof(int), cudaMemcpyDefault));
  printf("before\n");

  if (is("echo")) {
    EXPECT(scanf("%d", &number) == 1);
    greet<<<1, 1>>>(number);
    OK(cudaDeviceSynchronize());
    printf("after %s\n", argv[2]);
    greet<<<1, 1>>>(number + 1);
  }
  if (is("time")) {
    cudaEvent_t start, end;
    float milliseconds;
    cudaEventCreate(&start), cudaEventCreate(&end), cudaEventRecord(start);
    for (int i = 0; i < 4; i++) shift<<<1, 32>>>(data, 0);
    cudaEventRecord(end), cudaEventSynchronize(end);
    OK(cudaEventElapsedTime(&milliseconds, start, end));
    printf("%.9f %d\n", milliseconds, data[31]);
  }
  if (is("copies")) {
    const int BYTES = 600000;
    char *pinned, *first, *second;
    cudaStream_t up, down;
    cudaEvent_t start, end;
    OK(cudaMallocHost(&pinned, 2 * BYTES));
    OK(cudaMalloc(&first, BYTES));
    OK(cudaMalloc(&second, BYTES));
    cudaStreamCreate(&up), cudaStreamCreate(&down), cudaEventCreate(&start), cudaEventCreate(&end);
    auto time = [&](auto copies) {
      float milliseconds;
      cudaEventRecord(start, cudaStreamLegacy), copies(), cudaEventRecord(end, cudaStreamLegacy);
      cudaEventSynchronize(end);
      OK(cudaEventElapsedTime(&milliseconds, start, end));
      printf("%.0f ", milliseconds * 1000);
    };
    time([&] { cudaMemcpy(first, image, BYTES, cudaMemcpyHostToDevice); });
    time([&] { cudaMemcpy(first, pinned, BYTES, cudaMemcpyHostToDevice); });
    time([&] {
      cudaMemcpyAsync(first, pinned, BYTES, cudaMemcpyHostToDevice, up);
      cudaMemcpyAsync(pinned + BYTES, second, BYTES, cudaMemcpyDeviceToHost, down);
    });
  }
  if (is("children")) {
    fflush(stdout);
    EXPECT(system("! ls -l /proc/self/fd/ | grep -v ' [012] -> ' | grep socket") == 0);
    if (fork() == 0) exit(cudaFree(data) == cudaErrorInitializationError ? 0 : 1);
    wait(&number);
    OK(cudaFree(data));
  }
  if (is("overrun")) shift<<<1, 32>>>(data, 1);
  if (is("share")) cudaIpcGetMemHandle((cudaIpcMemHandle_t *)data, data);
  if (is("bad-pointer")) cudaMemcpy(data, (void *)0x1000, 4, cudaMemcpyHostToDevice);
  if (is("killed")) alarm(1), forever<<<1, 1>>>(data), cudaDeviceSynchronize();
  if (is("orphaned")) fflush(stdout), pause();
  return number;
}
