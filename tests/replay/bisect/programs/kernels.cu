// It needs no CUDA header.
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))

extern "C" __global__ void scale(const float *in, float *out, int count) {
  for (int i = __nvvm_read_ptx_sreg_tid_x(); i < count; i += 32)
    out[i] = in[i] * 3.0f + 0.5f;
}

extern "C" __global__ void neighbours(const float *in, float *out, int count) {
  __shared__ float tile[32];
  int i = __nvvm_read_ptx_sreg_tid_x();
  tile[i] = in[i];
  __syncthreads();
  out[i] = tile[i] - tile[(i + count) & 31];
}
