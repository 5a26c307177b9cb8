// Memory that both the host and kernels use. An H100 passes every case but those at the end, which are about our limits or have not run on one.
#include <atomic>
#include <thread>
#include "check.h"

const int WORDS = 1024; // a page, so that one buffer may start where another ends

static int *registered(int *memory) {
  OK(cudaHostRegister(memory, WORDS * sizeof(int), 0));
  return memory;
}

/** A page of each kind, with 0, 1, 2 and so on in it. */
static std::vector<int *> pages() {
  int *own = (int *)malloc((2 * WORDS) * sizeof(int)) + 1;
  std::vector<int *> all = {nullptr, nullptr, nullptr, nullptr, registered(own)};
  OK(cudaMallocHost(&all[0], WORDS * sizeof(int)));
  OK(cudaMallocHost(&all[1], WORDS * sizeof(int)));
  OK(cudaHostAlloc(&all[2], WORDS * sizeof(int), cudaHostAllocMapped));
  OK(cudaMallocManaged(&all[3], WORDS * sizeof(int)));
  for (int *page : all)
    for (int i = 0; i < WORDS; i++) page[i] = i;
  return all;
}

template <typename Value> static Value *on_device(const std::vector<Value> &values) {
  Value *copy;
  OK(cudaMalloc(&copy, values.size() * sizeof(Value)));
  OK(cudaMemcpy(copy, values.data(), values.size() * sizeof(Value), cudaMemcpyDefault));
  return copy;
}

__global__ void sum_into_first(int *begin, int *end) {
  for (int *each = begin + 1 + threadIdx.x; each < end; each += blockDim.x) atomicAdd(begin, *each);
}

static void ranges() {
  for (int *page : pages()) {
    sum_into_first<<<1, 50>>>(page + 1000, page + WORDS);
    sum_into_first<<<1, 50>>>(page, page + 101);
    OK(cudaDeviceSynchronize());
    EXPECT(page[1000] == 24276 && page[0] == 5050);
  }
}

struct __attribute__((packed)) Askew { char tag; int *pointer; };
__device__ int *in_symbol;

__global__ void follow(Askew askew, int **table, int ***back, size_t number) {
  int *linked = *(int **)(table[0] + 5);
  askew.pointer[0] = table[0][1] + in_symbol[2] + *linked;
  **back = table[0] + 9;
  *(size_t *)(table[0] + 7) = number;
}

static void stored_pointers() {
  int **seen;
  OK(cudaMallocHost(&seen, sizeof *seen));
  for (int *page : pages()) {
    int *start = page + ((size_t)page % 8 ? 0 : 1), *link = page + 500; // so that the pointers in it are aligned
    OK(cudaMemcpyToSymbol(in_symbol, &start, sizeof start));
    *(int **)(start + 5) = link;
    int expected = start[1] + start[2] + 500;
    follow<<<1, 1>>>(Askew{1, page}, on_device<int *>({start}), on_device<int **>({seen}), (size_t)page);
    OK(cudaDeviceSynchronize());
    EXPECT(page[0] == expected && *seen == start + 9 && *(size_t *)(start + 7) == (size_t)page);
  }
}

__global__ void double_each(int **table, int count) {
  if (threadIdx.x % 3 != 0) table[threadIdx.x % count][threadIdx.x] *= 2;
}

/** The lanes of one warp reach every kind of memory at once, the host's stack too, and some sit out. */
static void one_warp() {
  int stack[WORDS];
  for (int i = 0; i < WORDS; i++) stack[i] = i;
  std::vector<int *> all = pages();
  all.push_back(on_device(std::vector<int>(stack, stack + WORDS))), all.push_back(registered(stack));
  double_each<<<1, 32>>>(on_device(all), all.size());
  for (int lane = 0, value; lane < 32; lane++) {
    OK(cudaMemcpy(&value, all[lane % all.size()] + lane, sizeof value, cudaMemcpyDefault));
    EXPECT(value == (lane % 3 != 0 ? 2 * lane : lane));
  }
  OK(cudaHostUnregister(stack));
}

static int in_image[WORDS]; // lies below 4 GiB if the program loads at a fixed address

static void static_array() {
  int *alias, value;
  in_image[1] = 6;
  OK(cudaHostGetDevicePointer(&alias, registered(in_image), 0));
  sum_into_first<<<1, 1>>>(alias, alias + 2);
  OK(cudaMemcpy(&value, alias, sizeof value, cudaMemcpyDefault));
  EXPECT(value == 6 && in_image[0] == 6);
}

__global__ void count_slowly(volatile char *counter, int times) {
  for (int i = 0; i < times; i++) *counter = *counter + 1;
}

/** A host thread counts in the byte next to a kernel's. */
static void neighbours() {
  for (int *page : pages()) {
    volatile char *bytes = (char *)page;
    std::atomic<bool> is_over(false), has_begun(false);
    std::thread host([&] {
      for (char count = 0; !is_over; has_begun = true) {
        EXPECT(bytes[1] == count);
        bytes[1] = ++count;
      }
    });
    while (!has_begun) {}
    count_slowly<<<1, 1>>>(bytes, 256 * 200 + 7);
    OK(cudaDeviceSynchronize());
    is_over = true, host.join();
    EXPECT(bytes[0] == 7);
  }
}

/** Copies, fills and kernels take turns with no wait between, before and after a kernel has first used the page. */
static void turns() {
  int *device = on_device<int>({3, 4, 0, 0}), result[4];
  for (int *page : pages()) {
    for (int round = 0; round < 2; round++) {
      OK(cudaMemsetAsync(page + 2, round, sizeof(int)));
      OK(cudaMemcpyAsync(page, device, 2 * sizeof(int), cudaMemcpyDefault));
      sum_into_first<<<1, 2>>>(page, page + 3);
      OK(cudaMemcpy2DAsync(device + 2, 4, page, 8, 4, 2, cudaMemcpyDefault));
      OK(cudaMemcpy(result, device, sizeof result, cudaMemcpyDefault));
      EXPECT(result[2] == 7 + round * 0x01010101 && result[3] == round * 0x01010101);
      EXPECT(page[0] == result[2] && page[1] == 4 && page[3] == 3);
    }
  }
}

/** Pinned memory leaves all of the device's free. */
static void room() {
  int *small = pages()[0], *large, *device;
  leave_free(24 << 20);
  OK(cudaMallocHost(&large, 32 << 20));
  for (int round = 1; round <= 2; round++) {
    sum_into_first<<<1, 1>>>(small, small + 3);
    OK(cudaDeviceSynchronize());
    EXPECT(small[0] == 3 * round);
    if (round == 1) OK(cudaMalloc(&device, 23 << 20));
  }
}

__global__ void answer(volatile int *words, int rounds) {
  for (int round = 1; round <= rounds; round++) {
    words[0] = round;
    while (words[1] != round) {}
  }
}
__global__ void finish(int *word) { *word = 7; }

static void polled() {
  volatile int *words;
  OK(cudaMallocHost((void **)&words, 12));
  words[0] = words[1] = words[2] = 0;
  answer<<<1, 1>>>(words, 2);
  for (int round = 1; round <= 2; words[1] = round++)
    while (words[0] != round) {}
  finish<<<1, 1>>>((int *)words + 2);
  while (words[2] != 7) std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

static void no_room() {
  int *large;
  leave_free(0);
  OK(cudaMallocHost(&large, 32 << 20));
  sum_into_first<<<1, 1>>>(large, large + 2);
}

static void overrun() {
  int *pinned;
  OK(cudaMallocHost(&pinned, 40));
  sum_into_first<<<1, 1>>>(pinned, pinned + 11);
}

int main(int argc, char **argv) {
  CASE(ranges) CASE(stored_pointers) CASE(one_warp) CASE(static_array) CASE(neighbours) CASE(turns)
  CASE(polled) CASE(room) CASE(no_room) CASE(overrun)
}
