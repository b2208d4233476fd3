// y = a * x + y, striding by the grid. The kernel is a template, so its name is mangled.
template <typename T> __global__ void saxpy(int n, T a, const T *x, T *y) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    y[i] = a * x[i] + y[i];
}
template __global__ void saxpy(int, float, const float *, float *);
