// The asynchronous instructions of sm_90. AsynchronousCases.cpp has a plain version of each kernel.

#include "Asynchronous.cuh"

struct __align__(128) TensorMap {
  unsigned words[32];
};

__device__ TensorMap maps[8];

struct Dimension {
  unsigned size, strideBytes, box, step = 1;
};

#define REPLACE(field, ...)                                                                        \
  PTX("tensormap.replace.tile." field ";" ::"r"(shared(&draft)), __VA_ARGS__)

template <int axis> __device__ void setDimension(TensorMap &draft, Dimension dimension) {
  REPLACE("global_dim.shared::cta.b1024.b32 [%0], %1, %2", "n"(axis), "r"(dimension.size));
  REPLACE("box_dim.shared::cta.b1024.b32 [%0], %1, %2", "n"(axis), "r"(dimension.box));
  REPLACE("element_stride.shared::cta.b1024.b32 [%0], %1, %2", "n"(axis), "r"(dimension.step));
  if constexpr (axis > 0)
    REPLACE("global_stride.shared::cta.b1024.b64 [%0], %1, %2", "n"(axis - 1),
            "l"(Descriptor{dimension.strideBytes}));
}

/// One warp makes a map of u32.
template <int swizzle, int rank = 2>
__device__ void makeMap(TensorMap *map, const unsigned *tensor, Dimension x, Dimension y,
                        Dimension z = {}) {
  __shared__ TensorMap draft;
  draft.words[threadIdx.x] = 0;
  __syncwarp();
  if (threadIdx.x == 0) {
    REPLACE("global_address.shared::cta.b1024.b64 [%0], %1", "l"(tensor));
    REPLACE("rank.shared::cta.b1024.b32 [%0], %1", "n"(rank - 1));
    REPLACE("elemtype.shared::cta.b1024.b32 [%0], %1", "n"(2));
    REPLACE("swizzle_mode.shared::cta.b1024.b32 [%0], %1", "n"(swizzle));
    setDimension<0>(draft, x);
    setDimension<1>(draft, y);
    if (rank == 3)
      setDimension<2>(draft, z);
  }
  __syncwarp();
  PTX("tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu.sync.aligned"
      " [%0], [%1], 128;" ::"l"(map),
      "r"(shared(&draft)));
  PTX("fence.proxy.tensormap::generic.acquire.gpu [%0], 128;" ::"l"(map));
  __syncwarp();
}

/// `in` is 20 rows of 40. Gives shared memory as it is after a box of eight rows has come with each
/// swizzle, from beyond the last row and column, and then one of three dimensions.
KERNEL(tensorLoads) {
  __shared__ __align__(1024) unsigned tiles[5][256];
  __shared__ Barrier full;
  for (unsigned at = threadIdx.x; at < 5 * 256; at += 32)
    tiles[at / 256][at % 256] = 7;
  makeMap<0>(maps + 0, in, {40, 4, 4}, {20, 160, 8});
  makeMap<1>(maps + 1, in, {40, 4, 8}, {20, 160, 8});
  makeMap<2>(maps + 2, in, {40, 4, 16}, {20, 160, 8});
  makeMap<3>(maps + 3, in, {40, 4, 32}, {20, 160, 8});
  makeMap<0, 3>(maps + 4, in, {40, 4, 8}, {5, 160, 4, 2}, {4, 800, 3});
  if (threadIdx.x == 0) {
    full.initialize(1);
    full.announce(8 * (16 + 32 + 64 + 128) + 3 * 2 * 32);
    for (int swizzle = 0; swizzle < 4; ++swizzle)
      PTX("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
          " [%0], [%1, {28, 14}], [%2];" ::"r"(shared(tiles[swizzle])),
          "l"(maps + swizzle), "r"(shared(&full)));
    PTX("cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes"
        " [%0], [%1, {%3, 1, %4}], [%2];" ::"r"(shared(tiles[4])),
        "l"(maps + 4), "r"(shared(&full)), "r"(-4), "r"(-1));
  }
  __syncwarp();
  full.wait(0);
  for (unsigned at = threadIdx.x; at < 5 * 256; at += 32)
    out[at] = tiles[at / 256][at % 256];
}

/// `out` is 12 rows of 24. A swizzled box of 8 by 16 is stored in it, and added to it further on.
KERNEL(tensorStores) {
  __shared__ __align__(1024) unsigned tile[128];
  makeMap<2>(maps, out, {24, 4, 16}, {12, 96, 8});
  for (unsigned at = threadIdx.x; at < 128; at += 32)
    tile[at] = in[at];
  fenceProxy();
  __syncwarp();
  if (threadIdx.x == 0) {
    PTX("cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {4, 1}], [%1];" ::"l"(maps),
        "r"(shared(tile)));
    PTX0("cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;");
    PTX("cp.reduce.async.bulk.tensor.2d.global.shared::cta.add.bulk_group [%0, {12, 6}], [%1];" ::
            "l"(maps),
        "r"(shared(tile)));
    PTX0("cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;");
  }
}

/// In clusters of two blocks of 32, each block gives five rows of 32: what each block multicast,
/// then what its peer copied to it, stored to it, and added to it twice.
KERNEL(distributedMemory) {
  __shared__ __align__(16) unsigned rows[5][32], own[32];
  __shared__ Barrier full, done;
  const unsigned lane = threadIdx.x, peer = rank() ^ 1;
  own[lane] = in[blockIdx.x * 32 + lane] + 1;
  rows[4][lane] = lane;
  if (lane == 0) {
    full.initialize(1);
    done.initialize(32);
    full.announce(5 * 128);
  }
  fenceProxy();
  syncCluster();
  if (lane == 0) {
    PTX("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster"
        " [%0], [%1], 128, [%2], %3;" ::"r"(shared(rows[rank()])),
        "l"(in + blockIdx.x * 32), "r"(shared(&full)), "h"(short{3}));
    PTX("cp.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes [%0], [%1], 128, "
        "[%2];" ::"r"(inBlock(rows[2], peer)),
        "r"(shared(own)), "r"(inBlock(&full, peer)));
  }
  PTX("st.async.shared::cluster.mbarrier::complete_tx::bytes.u32 [%0], %1, [%2];" ::"r"(
          inBlock(&rows[3][31 - lane], peer)),
      "r"(own[lane]), "r"(inBlock(&full, peer)));
  PTX("red.async.relaxed.cluster.shared::cluster.mbarrier::complete_tx::bytes.add.u32 [%0], %1, "
      "[%2];" ::"r"(inBlock(&rows[4][lane], peer)),
      "r"(own[lane]), "r"(inBlock(&full, peer)));
  full.wait(0);
  syncCluster();

  unsigned theirs, owner;
  PTX("ld.shared::cluster.u32 %0, [%1];" : "=r"(theirs) : "r"(inBlock(own + lane, peer)));
  PTX("getctarank.shared::cluster.u32 %0, %1;" : "=r"(owner) : "r"(inBlock(own, peer)));
  PTX("red.shared::cluster.add.u32 [%0], %1;" ::"r"(inBlock(&rows[4][lane], peer)),
      "r"(theirs + owner));
  PTX("mbarrier.arrive.release.cluster.shared::cluster.b64 _, [%0];" ::"r"(inBlock(&done, peer)));
  done.wait(0);
  fenceProxy();
  __syncwarp();
  if (lane == 0) {
    PTX("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], 512;" ::"l"(out +
                                                                             blockIdx.x * 160),
        "r"(shared(rows)));
    PTX("cp.reduce.async.bulk.global.shared::cta.bulk_group.max.u32 [%0], [%1], 128;" ::"l"(
            out + blockIdx.x * 160 + 128),
        "r"(shared(rows[4])));
    PTX0("cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;");
  }
  syncCluster();
}

#define SUMS                                                                                       \
  "+r"(d[0]), "+r"(d[1]), "+r"(d[2]), "+r"(d[3]), "+r"(d[4]), "+r"(d[5]), "+r"(d[6]), "+r"(d[7])

/// A thread's part of 64 rows of 16.
struct Sums {
  unsigned d[8] = {};

  __device__ void store(unsigned *out) const {
    const unsigned lane = threadIdx.x % 32, row = threadIdx.x / 32 * 16 + lane / 4;
    for (unsigned index = 0; index < 8; ++index)
      out[(row + index / 2 % 2 * 8) * 16 + index / 4 * 8 + lane % 4 * 2 + index % 2] = d[index];
  }
  template <int left> __device__ void wait() {
    PTX("wgmma.wait_group.sync.aligned %8;" : SUMS : "n"(left));
  }
};

#define WGMMA(types, operands)                                                                     \
  "wgmma.mma_async.sync.aligned.m64n16" types " {%0, %1, %2, %3, %4, %5, %6, %7}, " operands ";"

__device__ Descriptor describe(const Layout &layout, uint4 *tile, const unsigned *elements,
                               unsigned lines) {
  const Descriptor swizzle = layout.rowBytes == 16   ? 0
                             : layout.rowBytes == 32 ? 3
                                                     : 128 / layout.rowBytes;
  return layout.place(tile, elements, lines) | swizzle << 62;
}

/// `in` holds the 64 rows of A and then the 16 columns of B. Gives their product.
template <typename Multiply>
__device__ void product(const unsigned *in, unsigned *out, Layout a, Layout b, Multiply multiply) {
  __shared__ __align__(1024) uint4 tileA[512], tileB[128];
  const Descriptor ofA = describe(a, tileA, in, 64), ofB = describe(b, tileB, in + 64 * a.k(), 16);
  // Row g and row g + 8 of the warp's 16, and then the same of the second chunk.
  unsigned fragment[4] = {};
  for (unsigned index = 0; index < 4; ++index)
    for (unsigned part = 0; part < 32 / a.bits; ++part)
      fragment[index] |= in[(threadIdx.x / 32 * 16 + threadIdx.x % 32 / 4 + index % 2 * 8) * a.k() +
                            index / 2 * a.perChunk + threadIdx.x % 4 * (32 / a.bits) + part]
                         << part * a.bits;
  fenceProxy();
  __syncthreads();
  Sums sums;
  PTX0("wgmma.fence.sync.aligned;");
  multiply(sums.d, ofA, ofB, fragment);
  PTX0("wgmma.commit_group.sync.aligned;");
  sums.wait<0>();
  sums.store(out);
}

#define FROM_SHARED(types, rest)                                                                   \
  [](unsigned *d, Descriptor a, Descriptor b, unsigned *) {                                        \
    PTX(WGMMA(types, "%8, %9, " rest) : SUMS : "l"(a), "l"(b));                                    \
  }
#define FROM_REGISTERS(types, rest)                                                                \
  [](unsigned *d, Descriptor, Descriptor b, unsigned *a) {                                         \
    PTX(WGMMA(types, "{%8, %9, %10, %11}, %12, " rest) : SUMS : "r"(a[0]), "r"(a[1]), "r"(a[2]),   \
        "r"(a[3]), "l"(b));                                                                        \
  }

KERNEL(wgmmaF16) {
  product(in, out, {16, 8}, {16, 8, 128}, FROM_SHARED("k16.f32.f16.f16", "0, 1, 1, 0, 0"));
}
KERNEL(wgmmaTransposed) {
  product(in, out, {16, 8, 64, true}, {16, 8, 16, true},
          FROM_SHARED("k16.f32.bf16.bf16", "1, -1, -1, 1, 1"));
}
KERNEL(wgmmaRegisters) {
  product(in, out, {16, 8}, {16, 8, 32, true}, FROM_REGISTERS("k16.f32.f16.f16", "1, 1, 1, 1"));
}
KERNEL(wgmmaTf32) {
  product(in, out, {32, 4}, {32, 4, 64}, FROM_REGISTERS("k8.f32.tf32.tf32", "1, 1, 1"));
}
KERNEL(wgmmaFp8) {
  product(in, out, {8, 16, 32}, {8, 16}, FROM_SHARED("k32.f32.e4m3.e5m2", "1, 1, 1"));
}
KERNEL(wgmmaIntegers) {
  product(in, out, {8, 16}, {8, 16, 32}, FROM_REGISTERS("k32.s32.s8.u8", "1"));
}
KERNEL(wgmmaBits) {
  product(in, out, {1, 128}, {1, 128}, FROM_SHARED("k256.s32.b1.b1.and.popc", "1"));
}

enum Mistake {
  None,
  NoWait,
  EarlyRelease,
  FewBytes,
  ManyBytes,
  NoRelease,
  EarlyRead,
  NoProxyFence,
  NoProductFence,
  EarlyReuse
};

/// A fifth warp feeds six steps of a product of s8 through two buffers. `in` holds, for each step,
/// A and then B as they lie in shared memory.
template <Mistake mistake> __device__ void pipelined(const unsigned *in, unsigned *out) {
  constexpr unsigned steps = 6, aBytes = 64 * 32, bBytes = 16 * 32;
  __shared__ __align__(128) unsigned buffers[2][(aBytes + bBytes) / 4], result[64 * 16];
  __shared__ Barrier full[2], empty[2];
  if (threadIdx.x < 2) {
    full[threadIdx.x].initialize(1);
    empty[threadIdx.x].initialize(1);
  }
  __syncthreads();
  if (threadIdx.x >= 128) {
    for (unsigned step = 0; threadIdx.x == 128 && step < steps; ++step) {
      empty[step % 2].wait(step / 2 % 2 ^ 1);
      full[step % 2].announce(aBytes + (mistake == FewBytes    ? 0
                                        : mistake == ManyBytes ? 2 * bBytes
                                                               : bBytes));
      for (unsigned at = 0; at <= aBytes; at += aBytes)
        PTX("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, "
            "[%3];" ::"r"(shared(buffers[step % 2]) + at),
            "l"(in + (step * (aBytes + bBytes) + at) / 4), "r"(at == 0 ? aBytes : bBytes),
            "r"(shared(full + step % 2)));
    }
    return;
  }

  Sums sums;
  unsigned *d = sums.d;
  for (unsigned step = 0; step < steps; ++step) {
    if (mistake != NoWait || step != 1)
      full[step % 2].wait(step / 2 % 2);
    const Descriptor start = shared(buffers[step % 2]) / 16 | Descriptor{8} << 32;
    if (mistake != NoProductFence)
      PTX0("wgmma.fence.sync.aligned;");
    PTX(WGMMA("k32.s32.s8.s8", "%8, %9, 1") : SUMS : "l"(start | 64 << 16),
        "l"(start + aBytes / 16 | 16 << 16));
    PTX0("wgmma.commit_group.sync.aligned;");
    sums.wait<mistake == EarlyRelease ? 2 : 1>();
    if (threadIdx.x == 0 && step > 0 && mistake != NoRelease)
      empty[(step - 1) % 2].arrive();
  }
  sums.wait<mistake == EarlyRead ? 1 : 0>();
  sums.store(result);
  if (mistake != NoProxyFence)
    fenceProxy();
  PTX0("bar.sync 1, 128;");
  if (threadIdx.x == 0) {
    PTX("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], 4096;" ::"l"(out),
        "r"(shared(result)));
    PTX("cp.async.bulk.commit_group; cp.async.bulk.wait_group.read %0;" ::"n"(
        mistake == EarlyReuse ? 1 : 0));
    *(volatile unsigned *)result = ~result[0];
  }
}

KERNEL(pipeline) {
  pipelined<None>(in, out);
}

#define MISTAKEN(mistake)                                                                          \
  KERNEL(pipeline##mistake) {                                                                      \
    pipelined<mistake>(in, out);                                                                   \
  }
MISTAKEN(NoWait)
MISTAKEN(EarlyRelease)
MISTAKEN(FewBytes)
MISTAKEN(ManyBytes)
MISTAKEN(NoRelease)
MISTAKEN(EarlyRead)
MISTAKEN(NoProxyFence)
MISTAKEN(NoProductFence)
MISTAKEN(EarlyReuse)
