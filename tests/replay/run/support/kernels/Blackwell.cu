// `tcgen05`, of sm_100. AsynchronousCases.cpp has a plain version of each kernel. All have blocks
// of 128 threads, and each thread owns the lane of tensor memory of its number.

#include "Asynchronous.cuh"

constexpr unsigned columns = 64;

template <int blocks> struct TensorMemory {
  unsigned base;

  __device__ TensorMemory() {
    __shared__ unsigned address;
    if (threadIdx.x < 32)
      PTX("tcgen05.alloc.cta_group::%2.sync.aligned.shared::cta.b32 [%0], %1;" ::"r"(
              shared(&address)),
          "n"(columns), "n"(blocks));
    sync();
    base = address;
  }
  __device__ ~TensorMemory() {
    sync();
    if (threadIdx.x < 32)
      PTX("tcgen05.dealloc.cta_group::%2.sync.aligned.b32 %0, %1;" ::"r"(base), "n"(columns),
          "n"(blocks));
  }

  __device__ static void sync() {
    PTX0("tcgen05.wait::st.sync.aligned; tcgen05.wait::ld.sync.aligned; "
         "tcgen05.fence::before_thread_sync;");
    fenceProxy();
    syncCluster();
    PTX0("tcgen05.fence::after_thread_sync;");
  }
  /// In the warp's first lane.
  __device__ unsigned at(unsigned column) const {
    return base + (threadIdx.x / 32 * 32 << 16) + column;
  }
  __device__ void store(unsigned column, unsigned value) const {
    PTX("tcgen05.st.sync.aligned.32x32b.x1.b32 [%0], {%1};" ::"r"(at(column)), "r"(value));
  }
  __device__ unsigned load(unsigned column) const {
    unsigned value;
    PTX("tcgen05.ld.sync.aligned.32x32b.x1.b32 {%0}, [%1]; tcgen05.wait::ld.sync.aligned;" : "=r"(
        value) : "r"(at(column)));
    return value;
  }
};

#define LOAD(row, shape, lane, rest)                                                               \
  {                                                                                                \
    uint4 v;                                                                                       \
    PTX("tcgen05.ld.sync.aligned." shape ".b32 {%0, %1, %2, %3}, [%4]" rest                        \
        "; tcgen05.wait::ld.sync.aligned;" : "=r"(v.x),                                            \
        "=r"(v.y), "=r"(v.z), "=r"(v.w) : "r"(memory.at(0) + (lane << 16)));                       \
    ((uint4 *)out)[row * 128 + threadIdx.x] = v;                                                   \
  }

/// `in` holds 16 columns for each lane. Gives four registers of each thread, in each shape.
KERNEL(tensorMemoryShapes) {
  const TensorMemory<1> memory;
  for (unsigned column = 0; column < 16; ++column)
    memory.store(column, in[threadIdx.x * 16 + column]);
  memory.sync();
  LOAD(0, "32x32b.x4", 0, "")
  LOAD(1, "16x64b.x4", 16, "")
  LOAD(2, "16x128b.x2", 0, "")
  LOAD(3, "16x256b.x1", 16, "")
  LOAD(4, "16x32bx2.x4", 0, ", 8")
  LOAD(5, "32x32b.x4.pack::16b", 0, "")
}

struct Operands {
  unsigned d, aInTensorMemory, scalesOfA, scalesOfB, descriptor;
  Descriptor a, b;
};

__device__ Descriptor describe(const Layout &layout, uint4 *tile, const unsigned *elements,
                               unsigned lines) {
  const Descriptor swizzle = layout.rowBytes == 16   ? 0
                             : layout.rowBytes == 32 ? 6
                                                     : 256 / layout.rowBytes;
  return layout.place(tile, elements, lines) | Descriptor{1} << 46 | swizzle << 61;
}

/// `in` holds the m rows of A, the 32 columns of B, and a word of scales for each of those. Each
/// block gives the first 32 columns of its tensor memory, lane after lane.
template <int blocks = 1, typename Multiply>
__device__ void product(const unsigned *in, unsigned *out, unsigned m, Layout a, Layout b,
                        unsigned types, Multiply multiply) {
  __shared__ __align__(1024) uint4 tileA[1024], tileB[256];
  __shared__ __align__(128) unsigned scales[2][128];
  __shared__ Barrier done;
  const unsigned lane = threadIdx.x, rows = m / blocks, share = 32 / blocks;
  const unsigned *ownA = in + rank() * rows * a.k(), *allB = in + m * a.k(),
                 *allScales = allB + 32 * a.k();
  const TensorMemory<blocks> memory;
  const Operands operands{memory.base,
                          memory.base + 32,
                          memory.base + 40,
                          memory.base + 44,
                          types | 32 / 8 << 17 | m / 16 << 24,
                          describe(a, tileA, ownA, rows),
                          describe(b, tileB, allB + rank() * share * a.k(), share)};
  scales[0][lane % 32 * 4 + lane / 32] = allScales[rank() * rows + lane % rows];
  scales[1][lane] = allScales[m + lane / 4];
  for (unsigned column = 0; column < 32; ++column)
    memory.store(column, 0);
  const unsigned perWord = a.perChunk / 4;
  for (unsigned column = 0; column < 8; ++column) {
    unsigned word = 0;
    for (unsigned part = 0; part < perWord; ++part)
      word |= ownA[lane % rows * a.k() + column * perWord + part] << part * 32 / perWord;
    memory.store(32 + column, word);
  }
  if (lane == 0)
    done.initialize(1);
  memory.sync();

  if (lane == 0 && rank() == 0) {
    for (unsigned side = 0; side < 2; ++side)
      PTX("tcgen05.cp.cta_group::%2.32x128b.warpx4 [%0], %1;" ::"r"(operands.scalesOfA + 4 * side),
          "l"(shared(scales[side]) / 16 | Descriptor{8} << 32 | Descriptor{1} << 46), "n"(blocks));
    multiply(operands);
    PTX("tcgen05.commit.cta_group::%2.mbarrier::arrive::one.shared::cluster.multicast::cluster.b64 "
        "[%0], %1;" ::"r"(shared(&done)),
        "h"(short{2 * blocks - 1}), "n"(blocks));
  }
  done.wait(0);
  __syncwarp();
  PTX0("tcgen05.fence::after_thread_sync;");
  for (unsigned column = 0; column < 32; ++column)
    out[(blockIdx.x * 128 + lane) * 32 + column] = memory.load(column);
}

#define MMA(form, factors, rest)                                                                   \
  [](const Operands &o) {                                                                          \
    PTX("tcgen05.mma.cta_group::" form " [%0], " factors ", %3, " rest ";" ::"r"(o.d), "l"(o.a),   \
        "l"(o.b), "r"(o.descriptor), "r"(o.aInTensorMemory), "r"(o.scalesOfA), "r"(o.scalesOfB));  \
  }
#define PLAIN(form) MMA(form, "%1, %2", "1")
#define SCALED(form) MMA(form, "%1, %2", "[%5], [%6], 1")

/// The fields of an instruction descriptor.
__device__ constexpr unsigned types(unsigned a, unsigned b) {
  return a << 7 | b << 10;
}
constexpr unsigned toF32 = 1 << 4, toS32 = 2 << 4, negateBoth = 3 << 13, transposeBoth = 3 << 15,
                   powersOfTwo = 1 << 23;

KERNEL(tcgen05F16) {
  product(in, out, 128, {16, 8, 128}, {16, 8}, toF32 | types(0, 0), PLAIN("1.kind::f16"));
}
KERNEL(tcgen05Transposed) {
  product(in, out, 64, {16, 8, 128, true}, {16, 8, 32, true},
          toF32 | types(1, 1) | negateBoth | transposeBoth, PLAIN("1.kind::f16"));
}
KERNEL(tcgen05Tf32) {
  product(in, out, 128, {32, 4}, {32, 4, 64}, toF32 | types(2, 2),
          MMA("1.kind::tf32", "[%4], %2", "1"));
}
KERNEL(tcgen05Integers) {
  product(in, out, 128, {8, 16, 32}, {8, 16}, toS32 | types(1, 0), PLAIN("1.kind::i8"));
}
KERNEL(tcgen05Fp6) {
  product(in, out, 128, {6, 16}, {6, 16}, toF32 | types(3, 4),
          MMA("1.kind::f8f6f4", "[%4], %2", "1"));
}
/// The scales of A are in byte 1 of their words, and those of B in byte 2.
KERNEL(tcgen05Mxfp8) {
  product(in, out, 128, {8, 16}, {4, 16}, types(0, 5) | powersOfTwo | 1 << 29 | 2 << 4,
          SCALED("1.kind::mxf8f6f4.block_scale"));
}
KERNEL(tcgen05Mxfp4) {
  product(in, out, 128, {4, 32}, {4, 32}, types(1, 1) | powersOfTwo,
          SCALED("1.kind::mxf4.block_scale"));
}
KERNEL(tcgen05Nvfp4) {
  product(in, out, 128, {4, 32, 32}, {4, 32}, types(1, 1),
          SCALED("1.kind::mxf4nvf4.block_scale.scale_vec::4X"));
}
KERNEL(tcgen05Pair) {
  product<2>(in, out, 256, {8, 16}, {8, 16}, toF32 | types(0, 1), PLAIN("2.kind::f8f6f4"));
}
KERNEL(tcgen05FoldedPair) {
  product<2>(in, out, 128, {16, 8}, {16, 8}, toF32 | types(0, 0), PLAIN("2.kind::f16"));
}
