// What Hopper.cu and Blackwell.cu share. Each kernel takes `in` and `out`, both of 32-bit words.

#define KERNEL(name) extern "C" __global__ void name(const unsigned *in, unsigned *out)
#define PTX(...) asm volatile(__VA_ARGS__ : "memory")
#define PTX0(text) asm volatile(text ::: "memory")

using Descriptor = unsigned long long;

__device__ inline unsigned shared(const void *pointer) {
  return __cvta_generic_to_shared(pointer);
}

__device__ inline unsigned rank() {
  unsigned value;
  asm("mov.u32 %0, %%cluster_ctarank;" : "=r"(value));
  return value;
}

__device__ inline unsigned inBlock(const void *pointer, unsigned block) {
  unsigned address;
  asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(address) : "r"(shared(pointer)), "r"(block));
  return address;
}

__device__ inline void syncCluster() {
  PTX0("barrier.cluster.arrive; barrier.cluster.wait;");
}

__device__ inline void fenceProxy() {
  PTX0("fence.proxy.async;");
}

struct Barrier {
  unsigned long long state;

  __device__ void initialize(unsigned count) {
    PTX("mbarrier.init.shared.b64 [%0], %1;" ::"r"(shared(this)), "r"(count));
    fenceProxy();
  }
  __device__ void arrive() { PTX("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(shared(this))); }
  __device__ void announce(unsigned bytes) {
    PTX("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(shared(this)), "r"(bytes));
  }
  __device__ void wait(unsigned parity) {
    for (unsigned done = 0; done == 0;)
      PTX("{ .reg .pred p; mbarrier.try_wait.parity.acquire.cluster.shared.b64 p, [%1], %2;"
          "selp.u32 %0, 1, 0, p; }" : "=r"(done) : "r"(shared(this)),
          "r"(parity));
  }
};

/// How a factor of a product lies in shared memory. A line is a row of A or a column of B, and has
/// two chunks of 16 bytes.
struct Layout {
  unsigned bits, perChunk;
  /// Of the swizzle, or 16 for none.
  unsigned rowBytes = 16;
  bool transposed = false;

  __device__ unsigned k() const { return 2 * perChunk; }

  /// `elements` holds one to a word, line after line. Gives the descriptor, but for its swizzle.
  __device__ Descriptor place(uint4 *tile, const unsigned *elements, unsigned lines) const {
    const unsigned rows = transposed ? k() : lines;
    const unsigned width = (transposed ? lines : k()) / perChunk;
    for (unsigned chunk = threadIdx.x; chunk < rows * width; chunk += blockDim.x) {
      const unsigned row = chunk / width, along = chunk % width;
      unsigned __int128 all = 0;
      for (unsigned index = 0; index < perChunk; ++index) {
        const unsigned at = along * perChunk + index;
        all |= (unsigned __int128)elements[transposed ? at * k() + row : row * k() + at]
               << index * bits;
      }
      const unsigned atom = rowBytes / 16;
      const unsigned plain = (along / atom * rows + row) * atom + along % atom;
      tile[plain ^ plain / 8 % atom] = make_uint4(all, all >> 32, all >> 64, all >> 96);
    }
    const Descriptor down = 8 * rowBytes / 16, across = rows * rowBytes / 16;
    const bool swapped = transposed && rowBytes == 16;
    return shared(tile) % 0x40000 / 16 | (swapped ? down : across) << 16 |
           (swapped ? across : down) << 32;
  }
};
