// A template kernel with nested loops and an atomic. It needs no CUDA headers.
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))

struct dim3 {
  unsigned x, y, z;
};
extern "C" int cudaConfigureCall(dim3, dim3, unsigned long = 0, void * = nullptr);

__device__ int bounded(int i, int size) { return i < 0 ? 0 : i >= size ? size - 1 : i; }

template <int radius> __global__ void blur(float *out, const float *in, int size, int *bright) {
  const int x = __nvvm_read_ptx_sreg_tid_x();
  for (int y = __nvvm_read_ptx_sreg_ctaid_x(); y < size; y += 8) {
    float sum = 0;
    for (int dy = -radius; dy <= radius; ++dy)
      for (int dx = -radius; dx <= radius; ++dx)
        sum += in[bounded(y + dy, size) * size + bounded(x + dx, size)];
    out[y * size + x] = sum / ((2 * radius + 1) * (2 * radius + 1));
    if (sum > 1)
      __nvvm_atom_add_gen_i(bright, 1);
  }
}

void launch(float *out, const float *in, unsigned size, int *bright) {
  blur<1><<<dim3{8, 1, 1}, dim3{size, 1, 1}>>>(out, in, size, bright);
}
