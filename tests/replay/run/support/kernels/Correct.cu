// Correct kernels in the styles that people write. CudaKernels.cpp has a plain version of each.

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_pipeline.h>
#include <mma.h>

#include <cstdio>

#define KERNEL extern "C" __global__ void

/// Squares a 32 by 32 matrix, in four blocks of 256 threads.
KERNEL tiledSquare(const float *in, float *out) {
  __shared__ float a[16][16], b[16][17];
  const int x = threadIdx.x % 16, y = threadIdx.x / 16;
  const int row = blockIdx.x / 2 * 16 + y, column = blockIdx.x % 2 * 16 + x;
  float sum = 0;
  for (int first = 0; first < 32; first += 16) {
    a[y][x] = in[row * 32 + first + x];
    b[y][x] = in[(first + y) * 32 + column];
    __syncthreads();
    for (int k = 0; k < 16; ++k)
      sum += a[y][k] * b[k][x];
    __syncthreads();
  }
  out[row * 32 + column] = sum;
}

/// The same on tensor cores, in one block of four warps, with copies that run ahead.
KERNEL tensorSquare(const float *in, float *out) {
  using namespace nvcuda;
  __shared__ __align__(32) float staged[2][16][32];
  __shared__ __align__(32) __half halves[32][48];
  for (int part = 0; part < 2; ++part) {
    __pipeline_memcpy_async(&staged[part][0][0] + 4 * threadIdx.x,
                            in + 512 * part + 4 * threadIdx.x, 16);
    __pipeline_commit();
  }
  for (int part = 0; part < 2; ++part) {
    __pipeline_wait_prior(1 - part);
    __syncthreads();
    for (int at = threadIdx.x; at < 512; at += 128)
      halves[16 * part + at / 32][at % 32] = __float2half(staged[part][at / 32][at % 32]);
  }
  __syncthreads();

  const int row = threadIdx.x / 64 * 16, column = threadIdx.x / 32 % 2 * 16;
  wmma::fragment<wmma::matrix_a, 16, 16, 16, __half, wmma::row_major> a;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, __half, wmma::row_major> b;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sum;
  wmma::fill_fragment(sum, 0);
  for (int k = 0; k < 32; k += 16) {
    wmma::load_matrix_sync(a, &halves[row][k], 48);
    wmma::load_matrix_sync(b, &halves[k][column], 48);
    wmma::mma_sync(sum, a, b, sum);
  }
  wmma::store_matrix_sync(out + row * 32 + column, sum, 32, wmma::mem_row_major);
}

/// Each block of 128 sums its inputs. Threads exit as they run out of work.
KERNEL treeSum(const int *in, int *out) {
  __shared__ int part[128];
  const int t = threadIdx.x;
  part[t] = in[blockIdx.x * 128 + t];
  for (int width = 64; width >= 32; width /= 2) {
    __syncthreads();
    if (t >= width)
      return;
    part[t] += part[t + width];
  }
  for (int width = 16; width > 0; width /= 2) {
    __syncwarp();
    const int other = part[t + width];
    __syncwarp();
    part[t] += other;
  }
  if (t == 0)
    out[blockIdx.x] = part[0];
}

/// The same. Lanes past the number of warps add up words that nothing wrote, and drop them.
KERNEL shuffleSum(const int *in, int *out) {
  namespace groups = cooperative_groups;
  __shared__ int part[32];
  const auto block = groups::this_thread_block();
  const auto warp = groups::tiled_partition<32>(block);
  int sum = groups::reduce(warp, in[blockIdx.x * 128 + threadIdx.x], groups::plus<int>());
  if (warp.thread_rank() == 0)
    part[warp.meta_group_rank()] = sum;
  block.sync();
  sum = part[warp.thread_rank()];
  for (int width = 2; width > 0; width /= 2)
    sum += __shfl_xor_sync(~0U, sum, width);
  if (threadIdx.x == 0)
    out[blockIdx.x] = sum;
}

/// The same, with the threads taking turns under a lock.
KERNEL lockedSum(const int *in, int *out) {
  __shared__ int lock, total;
  lock = total = 0;
  __syncthreads();
  while (atomicCAS(&lock, 0, 1) != 0) {
  }
  __threadfence_block();
  total += in[blockIdx.x * 128 + threadIdx.x];
  __threadfence_block();
  atomicExch(&lock, 0);
  __syncthreads();
  out[blockIdx.x] = total;
}

KERNEL histogram(const int *in, int *out) {
  __shared__ int bins[16];
  if (threadIdx.x < 16)
    bins[threadIdx.x] = 0;
  __syncthreads();
  atomicAdd(&bins[in[blockIdx.x * blockDim.x + threadIdx.x] & 15], 1);
  __syncthreads();
  if (threadIdx.x < 16)
    atomicAdd(&out[threadIdx.x], bins[threadIdx.x]);
}

KERNEL bitonicSort(const int *in, int *out) {
  extern __shared__ int keys[];
  const unsigned t = threadIdx.x;
  keys[t] = in[t];
  for (unsigned run = 2; run <= blockDim.x; run *= 2) {
    for (unsigned step = run / 2; step > 0; step /= 2) {
      __syncthreads();
      const unsigned other = t ^ step;
      if (other > t && (keys[t] > keys[other]) == ((t & run) == 0)) {
        const int kept = keys[t];
        keys[t] = keys[other];
        keys[other] = kept;
      }
    }
  }
  __syncthreads();
  out[t] = keys[t];
}

/// Reverses the first 50 inputs. The other threads store a zero and exit before the barrier.
KERNEL reverseSome(const int *in, int *out) {
  __shared__ int line[50];
  if (threadIdx.x >= 50) {
    out[threadIdx.x] = 0;
    return;
  }
  line[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = line[49 - threadIdx.x];
}

/// All 64 threads compute, 14 of them on padding, through the branches of libdevice.
KERNEL paddedSine(const float *in, float *out) {
  __shared__ float line[64];
  if (threadIdx.x < 50)
    line[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  const float sine = sinf(line[threadIdx.x ^ 1]);
  __syncthreads();
  line[threadIdx.x] = sine;
  __syncthreads();
  out[threadIdx.x] = line[threadIdx.x % 50];
}

KERNEL mathematics(const float *in, float *out) {
  const float x = in[threadIdx.x] / 3 + 1.5F;
  const double wide = x;
  const float results[] = {expf(x),
                           logf(x),
                           sinf(x * 1e6F),
                           tanhf(x),
                           erff(x),
                           powf(x, 2.5F),
                           atan2f(x, 2),
                           fmodf(9, x),
                           __expf(-x),
                           rsqrtf(x),
                           cbrtf(x),
                           roundf(x),
                           float(exp(wide)),
                           float(log(wide)),
                           float(cos(wide * 1e10)),
                           float(pow(wide, 0.3))};
  for (int index = 0; index < 16; ++index)
    out[16 * threadIdx.x + index] = results[index];
}

KERNEL smallFloats(const float *in, float *out) {
  const float x = in[threadIdx.x], y = in[threadIdx.x + 1];
  const __half2 halves = __floats2half2_rn(x, y);
  const __half2 larger = __hmax2(__hfma2(halves, halves, __lowhigh2highlow(halves)), halves);
  const __nv_bfloat162 brains = __floats2bfloat162_rn(x, y);
  const __nv_bfloat162 twice = __hadd2(__hmul2(brains, brains), brains);
  reinterpret_cast<float4 *>(out)[threadIdx.x] = {
      __low2float(larger), __half2float(__hdiv(__high2half(larger), __float2half(4))),
      __high2float(twice), __hlt(__low2bfloat16(brains), __high2bfloat16(brains)) ? 1.0F : 0.0F};
}

KERNEL packedIntegers(const int *in, int *out) {
  const unsigned a = in[threadIdx.x] * 0x9e3779b9U, b = in[threadIdx.x + 1] * 0x85ebca6bU;
  const unsigned results[] = {__vabsdiffu4(a, b), __vaddss2(a, b),   __vmaxs4(a, b),
                              __vcmpltu4(a, b),   __vsadu4(a, b),    __vavgu2(a, b),
                              __vsubus4(a, b),    __vabsdiffs2(a, b)};
  for (int index = 0; index < 8; ++index)
    out[8 * threadIdx.x + index] = results[index];
}

struct Walk {
  int steps;
  long long peak;
};

__device__ __noinline__ Walk collatz(long long n) {
  if (n == 1)
    return {0, 1};
  const Walk rest = collatz(n % 2 == 0 ? n / 2 : 3 * n + 1);
  return {rest.steps + 1, max(rest.peak, n)};
}

__device__ int stepsOf(Walk walk) {
  return walk.steps;
}
__device__ int peakOf(Walk walk) {
  return walk.peak;
}
__device__ int (*const measures[])(Walk) = {stepsOf, peakOf};

/// Its walks are short, since a GPU's stack is small.
KERNEL calls(const int *in, int *out) {
  out[threadIdx.x] = measures[in[threadIdx.x] & 1](collatz(1 + threadIdx.x % 6));
  if (threadIdx.x == 5)
    printf("%s %03d %.2f %lld\n", "thread", threadIdx.x, 0.25F, 1LL << 40);
}
