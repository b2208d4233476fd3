// Counts bytes modulo `bins` in dynamic shared memory, of which it needs 4 * bins bytes. The
// pointers come in a structure.
struct Task { const unsigned char *data; long size; unsigned *counts; int bins; };

extern "C" __global__ void histogram(Task task) {
  extern __shared__ unsigned local[];
  for (int bin = threadIdx.x; bin < task.bins; bin += blockDim.x)
    local[bin] = 0;
  __syncthreads();
  for (long i = blockIdx.x * blockDim.x + threadIdx.x; i < task.size; i += gridDim.x * blockDim.x)
    atomicAdd(&local[task.data[i] % task.bins], 1u);
  __syncthreads();
  for (int bin = threadIdx.x; bin < task.bins; bin += blockDim.x)
    atomicAdd(&task.counts[bin], local[bin]);
}
