// Kernels with one mistake each, for 64 threads. A GPU may well run them without complaint.

#define KERNEL extern "C" __global__ void

KERNEL missingBarrier(const int *in, int *out) {
  __shared__ int line[64];
  line[threadIdx.x] = in[threadIdx.x];
  out[threadIdx.x] = line[63 - threadIdx.x];
}

KERNEL missingSecondBarrier(const int *in, int *out) {
  __shared__ int line[64];
  for (int turn = 0; turn < 2; ++turn) {
    line[threadIdx.x] = in[threadIdx.x] + turn;
    __syncthreads();
    out[threadIdx.x] += line[63 - threadIdx.x];
  }
}

KERNEL missingWarpBarrier(const int *in, int *out) {
  __shared__ int line[64];
  line[threadIdx.x] = in[threadIdx.x];
  out[threadIdx.x] = line[threadIdx.x ^ 1];
}

KERNEL unwrittenMaximum(const int *in, int *out) {
  __shared__ float line[64];
  if (threadIdx.x < 60)
    line[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  float largest = 0;
  for (const float value : line)
    largest = fmaxf(largest, value);
  out[threadIdx.x] = largest;
}

KERNEL unwrittenCondition(const int *in, int *out) {
  __shared__ int line[64];
  if (threadIdx.x < 60)
    line[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  if (line[63 - threadIdx.x] < 0)
    out[threadIdx.x] = 1;
}

KERNEL barrierInBranch(const int *in, int *out) {
  if (threadIdx.x < 40)
    __syncthreads();
  out[threadIdx.x] = in[threadIdx.x];
}

KERNEL barrierInLoop(const int *in, int *out) {
  int sum = 0;
#pragma unroll 1
  for (int at = threadIdx.x % 8; at < 20; at += 8) {
    sum += in[at];
    __syncthreads();
  }
  out[threadIdx.x] = sum;
}

KERNEL sharedOverrun(const int *in, int *out) {
  __shared__ int first[63], second[64];
  first[threadIdx.x] = second[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = first[threadIdx.x / 2] + second[threadIdx.x / 2];
}
