// Fetches from textures and surfaces of many kinds. Each line is a name, and the bits of four values for each fetch.
// textures.h200.txt is what an H200 printed for the first 16. The argument is their number.
#include <cuda_fp16.h>
#include <string>
#include <tuple>
#include "check.h"

__host__ __device__ unsigned mix(unsigned h) {
  h = (h ^ h >> 16) * 0x85ebca6b;
  h = (h ^ h >> 13) * 0xc2b2ae35;
  return h ^ h >> 16;
}

enum Shape { LINEAR, PITCHED, ONE, TWO, THREE, LAYERED_ONE, LAYERED_TWO, CUBE, LAYERED_CUBE, LEVELS, GRADIENTS, GATHER };
const char *SHAPES[] = {"linear", "pitched", "1d", "2d", "3d", "a1d", "a2d", "cube", "acube", "levels", "gradients", "gather"};

// From -1 to 2 times the size. Every fourth lies on a texel's edge or centre.
__device__ float coordinate(int axis, float size, bool isNormalized) {
  unsigned index = blockIdx.x * blockDim.x + threadIdx.x, bits = mix(4 * index + axis + 1);
  float within = bits % 0x100000 / 1048576.f, place = __fmul_rn(index % 2 ? within : __fmaf_rn(3, within, -1), size);
  if (index % 4 == 0) place = roundf(2 * place) / 2;
  return isNormalized ? __fdiv_rn(place, size) : place;
}

template <class T> __global__ void fetch(T *out, cudaTextureObject_t texture, Shape shape, float3 size, bool isNormalized) {
  float x = coordinate(0, size.x, isNormalized), y = coordinate(1, size.y, isNormalized), z = coordinate(2, size.z, isNormalized);
  int layer = threadIdx.x % 5 - 1;
  T &value = out[blockIdx.x * blockDim.x + threadIdx.x];
  if (shape == LINEAR) value = tex1Dfetch<T>(texture, x);
  if (shape == ONE) value = tex1D<T>(texture, x);
  if (shape == TWO || shape == PITCHED) value = tex2D<T>(texture, x, y);
  if (shape == THREE) value = tex3D<T>(texture, x, y, z);
  if (shape == LAYERED_ONE) value = tex1DLayered<T>(texture, x, layer);
  if (shape == LAYERED_TWO) value = tex2DLayered<T>(texture, x, y, layer);
  if (shape == CUBE) value = texCubemap<T>(texture, x - .5f, y - .5f, z - .5f);
  if (shape == LAYERED_CUBE) value = texCubemapLayered<T>(texture, x - .5f, y - .5f, z - .5f, threadIdx.x % 2);
  if (shape == LEVELS) value = tex2DLod<T>(texture, x, y, 2 * z);
  if (shape == GRADIENTS) value = tex2DGrad<T>(texture, x, y, {z / 4, 0}, {0, z / 8});
  if (shape == GATHER) value = tex2Dgather<T>(texture, x, y, 1);
}

int count;
uint4 *results;

void print(std::string name) {
  OK(cudaDeviceSynchronize());
  printf("%s:", name.c_str());
  for (int at = 0; at < 4 * count; at++) printf(" %x", ((unsigned *)results)[at]);
  puts("");
}

struct Format { const char *name; int bits, channels; cudaChannelFormatKind kind; bool isScaled; };
const Format FLOATS = {"f32x4", 32, 4, cudaChannelFormatKindFloat};
// Channel c is 1 where the lowest bits of x and y make c, in even slices, so a filtered value shows its weights.
const Format CORNERS = {"corners", 32, 4, cudaChannelFormatKindFloat};

std::vector<char> texels(Format format, cudaExtent size, unsigned seed) {
  size_t values = size.width * size.height * size.depth * format.channels;
  std::vector<char> bytes(values * format.bits / 8);
  for (size_t at = 0; at < values; at++) {
    unsigned bits = mix(at + 1000 * seed + 1), texel = at / 4, corner = texel % size.width % 2 + texel / size.width % size.height % 2 * 2;
    float number = format.name == CORNERS.name ? corner == at % 4 && texel / size.width / size.height % 2 == 0 : int(bits) / 3e8f;
    __half half = number;
    memcpy(&bytes[at * format.bits / 8], format.kind != cudaChannelFormatKindFloat ? (void *)&bits : format.bits == 16 ? (void *)&half : &number, format.bits / 8);
  }
  return bytes;
}

void upload(cudaArray_t array, Format format, cudaExtent size, unsigned seed) {
  auto bytes = texels(format, size, seed);
  cudaMemcpy3DParms copy = {};
  copy.srcPtr = {bytes.data(), size.width * format.channels * format.bits / 8, size.width, size.height};
  copy.dstArray = array, copy.extent = size, copy.kind = cudaMemcpyHostToDevice;
  OK(cudaMemcpy3D(&copy));
}

cudaResourceDesc resource(Shape shape, Format format, cudaExtent size) {
  int bits[4] = {};
  for (int channel = 0; channel < format.channels; channel++) bits[channel] = format.bits;
  auto channels = cudaCreateChannelDesc(bits[0], bits[1], bits[2], bits[3], format.kind);
  size_t row = size.width * format.channels * format.bits / 8, pitch;
  cudaResourceDesc made = {};
  if (shape == LINEAR || shape == PITCHED) {
    void *data;
    cudaMallocPitch(&data, &pitch, row, size.height);
    OK(cudaMemcpy2D(data, pitch, texels(format, size, 0).data(), row, row, size.height, cudaMemcpyDefault));
    if (shape == LINEAR) made.resType = cudaResourceTypeLinear, made.res.linear = {data, channels, row};
    else made.resType = cudaResourceTypePitch2D, made.res.pitch2D = {data, channels, size.width, size.height, pitch};
  } else if (shape == LEVELS || shape == GRADIENTS) {
    made.resType = cudaResourceTypeMipmappedArray;
    OK(cudaMallocMipmappedArray(&made.res.mipmap.mipmap, &channels, {size.width, size.height, 0}, 3));
    for (int level = 0; level < 3; level++) {
      cudaArray_t array;
      OK(cudaGetMipmappedArrayLevel(&array, made.res.mipmap.mipmap, level));
      upload(array, format, {size.width >> level, size.height >> level, 1}, level);
    }
  } else {
    bool isLayered = shape == LAYERED_ONE || shape == LAYERED_TWO || shape == LAYERED_CUBE, isCube = shape == CUBE || shape == LAYERED_CUBE;
    int flags = isLayered * cudaArrayLayered | isCube * cudaArrayCubemap | (shape == GATHER ? cudaArrayTextureGather : cudaArraySurfaceLoadStore);
    OK(cudaMalloc3DArray(&made.res.array.array, &channels, {size.width, size.height > 1 ? size.height : 0, size.depth > 1 ? size.depth : 0}, flags));
    upload(made.res.array.array, format, size, 0);
  }
  return made;
}

void sample(Shape shape, Format format, bool isFiltered, bool isNormalized = false, cudaTextureAddressMode mode = cudaAddressModeClamp) {
  const cudaExtent SIZES[] = {{23, 1, 1}, {7, 5, 1}, {23, 1, 1}, {7, 5, 1}, {7, 5, 3}, {7, 1, 3}, {7, 5, 3}, {4, 4, 6}, {4, 4, 12}, {12, 8, 1}, {12, 8, 1}, {7, 5, 1}};
  cudaExtent size = SIZES[shape];
  cudaResourceDesc data = resource(shape, format, size);
  cudaTextureDesc sampler = {{mode, mode, mode}, cudaTextureFilterMode(isFiltered), cudaTextureReadMode(format.isScaled), 0, {.25, .5, .75, 1}, isNormalized};
  sampler.mipmapFilterMode = sampler.filterMode, sampler.maxMipmapLevelClamp = 2;
  cudaTextureObject_t texture;
  OK(cudaCreateTextureObject(&texture, &data, &sampler, nullptr));
  float3 sizes = {float(size.width), float(size.height), float(size.depth)};
  if (format.kind == cudaChannelFormatKindFloat || format.isScaled) fetch<<<count / 16, 16>>>((float4 *)results, texture, shape, sizes, isNormalized);
  else if (format.kind == cudaChannelFormatKindSigned) fetch<<<count / 16, 16>>>((int4 *)results, texture, shape, sizes, isNormalized);
  else fetch<<<count / 16, 16>>>(results, texture, shape, sizes, isNormalized);
  const char *MODES[] = {" wrap", " clamp", " mirror", " border"};
  print(std::string(SHAPES[shape]) + " " + format.name + (isFiltered ? " linear" : " point") + (isNormalized ? " normalized" : "") + MODES[mode]);
  OK(cudaDestroyTextureObject(texture));
}

__global__ void paint(cudaSurfaceObject_t surface, Shape shape) {
  int x = threadIdx.x % 9 - 1, y = threadIdx.x / 9;
  if (shape == TWO) surf2Dwrite(uint2{threadIdx.x, 7}, surface, 8 * x, y, cudaBoundaryModeZero);
  if (shape == THREE) surf3Dwrite(short(threadIdx.x), surface, 2 * x, y, 1, cudaBoundaryModeZero);
  if (shape == LAYERED_TWO) surf2DLayeredwrite(char(threadIdx.x), surface, x, y, 2, cudaBoundaryModeZero);
}

template <cudaSurfaceBoundaryMode MODE> __global__ void look(uint4 *out, cudaSurfaceObject_t surface, Shape shape) {
  int x = coordinate(0, 7, false), y = coordinate(1, 5, false), z = coordinate(2, 3, false);
  uint4 &value = out[blockIdx.x * blockDim.x + threadIdx.x];
  if (shape == ONE) value = surf1Dread<uint4>(surface, 16 * x, MODE);
  if (shape == TWO) value = surf2Dread<uint4>(surface, 16 * x, y, MODE);
  if (shape == THREE) value = surf3Dread<uint4>(surface, 16 * x, y, z, MODE);
  if (shape == LAYERED_TWO) value = surf2DLayeredread<uint4>(surface, 16 * x, y, threadIdx.x % 3, MODE);
}

void surfaces() {
  for (auto [shape, size] : {std::pair<Shape, cudaExtent>{ONE, {7, 1, 1}}, {TWO, {7, 5, 1}}, {THREE, {7, 5, 3}}, {LAYERED_TWO, {7, 5, 3}}}) {
    cudaResourceDesc data = resource(shape, FLOATS, size);
    cudaSurfaceObject_t surface;
    OK(cudaCreateSurfaceObject(&surface, &data));
    paint<<<1, 32>>>(surface, shape);
    look<cudaBoundaryModeZero><<<count / 16, 16>>>(results, surface, shape), print(std::string("surface zero ") + SHAPES[shape]);
    look<cudaBoundaryModeClamp><<<count / 16, 16>>>(results, surface, shape), print(std::string("surface clamp ") + SHAPES[shape]);
    OK(cudaDestroySurfaceObject(surface));
    OK(cudaFreeArray(data.res.array.array));
  }
}

int main(int, char **argv) {
  count = atoi(argv[1]);
  cudaMallocManaged(&results, 16 * count);
  auto [SIGNED, UNSIGNED, FLOAT] = std::tuple{cudaChannelFormatKindSigned, cudaChannelFormatKindUnsigned, cudaChannelFormatKindFloat};
  sample(LINEAR, FLOATS, false);
  for (Format format : {Format{"u8", 8, 1, UNSIGNED}, {"s16x2", 16, 2, SIGNED}, {"u32x4", 32, 4, UNSIGNED}, {"f32", 32, 1, FLOAT}}) sample(TWO, format, false);
  for (bool isFiltered : {false, true}) {
    for (Format format : {Format{"unorm8", 8, 4, UNSIGNED, true}, {"snorm8", 8, 4, SIGNED, true}, {"unorm16", 16, 4, UNSIGNED, true}, {"snorm16", 16, 4, SIGNED, true}, {"f16", 16, 4, FLOAT}})
      sample(TWO, format, isFiltered);
    for (Shape shape : {PITCHED, ONE, THREE, LAYERED_ONE, LAYERED_TWO}) sample(shape, FLOATS, isFiltered);
    for (Shape shape : {CUBE, LAYERED_CUBE, LEVELS, GRADIENTS}) sample(shape, FLOATS, isFiltered, true);
    for (int mode = 0; mode < 4; mode++)
      for (bool isNormalized : {false, true}) sample(TWO, FLOATS, isFiltered, isNormalized, cudaTextureAddressMode(mode));
  }
  for (Shape shape : {ONE, TWO, THREE}) sample(shape, CORNERS, true);
  sample(TWO, CORNERS, true, true, cudaAddressModeWrap), sample(LEVELS, CORNERS, true, true);
  sample(GATHER, FLOATS, false);
  surfaces();
}
