// Chains of library functions and divisions, on ordinary operands and on those that take a slow path.
#include "idioms.cuh"

// `zero` keeps each result a dependence of the next operand without changing its value.
#define CHAIN(NAME, T, EXPRESSION)                                                          \
  __global__ void NAME(T* out, T first, T y, T zero, int steps) {                           \
    T x = first * (1 + threadIdx.x / T(2048));                                              \
    for (int step = 0; step < steps; step++) x += fmin(T(EXPRESSION), T(1)) * zero;         \
    out[threadId()] = x;                                                                    \
  }
CHAIN(divide, float, x / (y + step * zero))
CHAIN(reciprocal, float, 1 / x)
CHAIN(root, float, sqrtf(x))
CHAIN(exponential, float, expf(x))
CHAIN(logistic, float, y / (1 + expf(-x)))
CHAIN(logarithm, float, logf(x))
CHAIN(power, float, powf(x, y))
CHAIN(sine, float, sinf(x))
CHAIN(tangent, float, tanhf(x))
CHAIN(divide64, double, x / (y + step * zero))
CHAIN(reciprocal64, double, 1 / x)
CHAIN(root64, double, sqrt(x))
CHAIN(exponential64, double, exp(x))
CHAIN(logarithm64, double, log(x))
CHAIN(power64, double, pow(x, y))
CHAIN(sine64, double, sin(x))

// Independent divisions, which the compiler cannot overlap since each holds a branch.
template <class T> __global__ void rates(T* out, T v, int steps) {
  T gates[4] = {T(.1), T(.2), T(.3), T(.4)};
  v += threadIdx.x / T(1024);
  for (int step = 0; step < steps; step++)
#pragma unroll
    for (int i = 0; i < 4; i++) {
      T opening = (v + i) / (1 - exp(-(v + i) / 10)), closing = exp(-v / (18 + i));
      gates[i] += (opening / (opening + closing) - gates[i]) / 8, v += gates[i] / 1024;
    }
  out[threadId()] = v;
}

template <class T> __global__ void remainders(T* out, T x, T y, int steps) {
  T sum = threadIdx.x;
  for (int step = 0; step < steps; step++) sum = (x + sum) / (y + step) + (x + sum) % (y + step);
  out[threadId()] = sum;
}

void* out;

template <class T> void measure(const char* label, void (*kernel)(T*, T, T, T, int), std::vector<std::pair<double, double>> operands) {
  for (auto [x, y] : operands)
    for (int threads : {32, 1024}) kernel<<<SMS, threads>>>((T*)out, x, y, 0, threads == 32 ? 256 : 48), name("%s of %g and %g, %d threads", label, x, y, threads);
}

int main() {
  out = zeros<double>(MB);
  measure("divide", divide, {{3, 7}, {0, 7}, {1e-33, 7}, {1e-40, 7}, {3, 0}, {3, 1e38}, {1e-20, 1e19}, {1e30, 1e-3}, {INFINITY, 7}});
  measure("reciprocal", reciprocal, {{3, 0}, {0, 0}, {1e38, 0}});
  measure("root", root, {{3, 0}, {0, 0}, {1e-33, 0}});
  measure("exp", exponential, {{3, 0}}), measure("logistic", logistic, {{3, 2}, {-100, 2}}), measure("log", logarithm, {{3, 0}});
  measure("pow", power, {{3, 1.5}}), measure("sin", sine, {{3, 0}}), measure("tanh", tangent, {{.5, 0}});
  measure("f64 divide", divide64, {{3, 7}, {0, 7}, {1e-300, 7}}), measure("f64 reciprocal", reciprocal64, {{3, 0}, {0, 0}});
  measure("f64 root", root64, {{3, 0}, {0, 0}}), measure("f64 exp", exponential64, {{3, 0}}), measure("f64 log", logarithm64, {{3, 0}});
  measure("f64 pow", power64, {{3, 1.5}}), measure("f64 sin", sine64, {{3, 0}});
  for (int threads : {32, 1024}) {
    rates<<<SMS, threads>>>((float*)out, 5.f, 16), name("rates, %d threads", threads);
    rates<<<SMS, threads>>>((double*)out, 5., 8), name("f64 rates, %d threads", threads);
    remainders<<<SMS, threads>>>((int*)out, 1000000, 7, 64), name("s32 remainders, %d threads", threads);
    for (u64 x : {1000000ull, 1ull << 50}) remainders<<<SMS, threads>>>((u64*)out, x, 7ull, 64), name("u64 remainders of %llu, %d threads", x, threads);
  }
}
