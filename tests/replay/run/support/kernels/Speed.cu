// Three ways to multiply two matrices, which follow each other in `in`.

#include <cuda_fp16.h>
#include <mma.h>

#define KERNEL extern "C" __global__ void

constexpr int size = 512;

KERNEL naive(const float *in, float *out) {
  const int at = blockIdx.x * blockDim.x + threadIdx.x;
  const float *b = in + size * size;
  float sum = 0;
  for (int k = 0; k < size; ++k)
    sum += in[at / size * size + k] * b[k * size + at % size];
  out[at] = sum;
}

/// Each block of 256 threads makes 16 by 16 elements.
KERNEL tiled(const float *in, float *out) {
  __shared__ float a[16][16], b[16][16];
  const int x = threadIdx.x % 16, y = threadIdx.x / 16;
  const int row = blockIdx.x / (size / 16) * 16 + y, column = blockIdx.x % (size / 16) * 16 + x;
  float sum = 0;
  for (int first = 0; first < size; first += 16) {
    a[y][x] = in[row * size + first + x];
    b[y][x] = in[(size + first + y) * size + column];
    __syncthreads();
    for (int k = 0; k < 16; ++k)
      sum += a[y][k] * b[k][x];
    __syncthreads();
  }
  out[row * size + column] = sum;
}

/// Each block of 128 threads makes 32 by 32 elements, in f16 on tensor cores.
KERNEL tensor(const float *in, float *out) {
  using namespace nvcuda::wmma;
  __shared__ __align__(32) __half a[32][32], b[32][32];
  const int row = blockIdx.x / (size / 32) * 32, column = blockIdx.x % (size / 32) * 32;
  const int y = threadIdx.x / 64 * 16, x = threadIdx.x / 32 % 2 * 16;
  fragment<matrix_a, 16, 16, 16, __half, row_major> left;
  fragment<matrix_b, 16, 16, 16, __half, row_major> right;
  fragment<accumulator, 16, 16, 16, float> sum;
  fill_fragment(sum, 0);
  for (int first = 0; first < size; first += 32) {
    for (int at = threadIdx.x; at < 32 * 32; at += 128) {
      a[at / 32][at % 32] = in[(row + at / 32) * size + first + at % 32];
      b[at / 32][at % 32] = in[(size + first + at / 32) * size + column + at % 32];
    }
    __syncthreads();
    for (int k = 0; k < 32; k += 16) {
      load_matrix_sync(left, &a[y][k], 32);
      load_matrix_sync(right, &b[k][x], 32);
      mma_sync(sum, left, right, sum);
    }
    __syncthreads();
  }
  store_matrix_sync(out + (row + y) * size + column + x, sum, size, mem_row_major);
}
