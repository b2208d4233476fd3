// c = a * b in tiles of 8x8, through shared memory. Launch with blocks of 8x8 threads.
extern "C" __global__ void matmul(const float *a, const float *b, float *c, int m, int n, int k) {
  __shared__ float left[8][8], right[8][8];
  const int x = threadIdx.x, y = threadIdx.y;
  const int row = blockIdx.y * 8 + y, column = blockIdx.x * 8 + x;
  float sum = 0;
  for (int base = 0; base < k; base += 8) {
    left[y][x] = row < m && base + x < k ? a[row * k + base + x] : 0;
    right[y][x] = column < n && base + y < k ? b[(base + y) * n + column] : 0;
    __syncthreads();
    for (int i = 0; i < 8; ++i)
      sum += left[y][i] * right[i][x];
    __syncthreads();
  }
  if (row < m && column < n)
    c[row * n + column] = sum;
}
