// Host and device code in one file, with a function on both sides. It needs no CUDA headers.
#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))

struct dim3 {
  unsigned x, y, z;
};
extern "C" int cudaConfigureCall(dim3, dim3, unsigned long = 0, void * = nullptr);

__host__ __device__ float clamp(float x) { return x < 0 ? 0 : x > 6 ? 6 : x; }

__global__ void sumRows(float *sums, const float *rows, int width) {
  __shared__ float partial[64];
  const int lane = __nvvm_read_ptx_sreg_tid_x();
  const int row = __nvvm_read_ptx_sreg_ctaid_x();
  float sum = 0;
  for (int i = lane; i < width; i += 64)
    sum += clamp(rows[row * width + i]);
  partial[lane] = sum;
  for (int step = 32; step > 0; step /= 2) {
    __syncthreads();
    if (lane < step)
      partial[lane] += partial[lane + step];
  }
  if (lane == 0)
    sums[row] = partial[0];
}

float launch(float *sums, const float *rows, unsigned height, int width) {
  sumRows<<<dim3{height, 1, 1}, dim3{64, 1, 1}>>>(sums, rows, width);
  return clamp(width);
}
