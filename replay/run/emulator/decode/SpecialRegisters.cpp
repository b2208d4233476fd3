#include "replay/run/emulator/decode/SpecialRegisters.h"

namespace irscope::emulator {
namespace {

using Read = uint64_t (*)(const ThreadPlace &, unsigned);

enum class Varies { ByBlock, ByThread };

struct Row {
  std::string_view name;
  bool hasAxes;
  Varies varies;
  Read read;
};

template <Dim3 ThreadPlace::*member> uint64_t along(const ThreadPlace &place, unsigned axis) {
  return (place.*member)[axis];
}

template <uint64_t value> uint64_t always(const ThreadPlace & /*place*/, unsigned /*axis*/) {
  return value;
}

/// The lanes below this thread's, or below and at it, or the others.
template <unsigned extra, bool inverted> uint64_t lanesBelow(const ThreadPlace &place, unsigned) {
  const auto below =
      static_cast<LaneMask>((uint64_t{1} << (place.linearThread % warpSize + extra)) - 1);
  return inverted ? ~below : below;
}

uint64_t laneId(const ThreadPlace &place, unsigned /*axis*/) {
  return place.linearThread % warpSize;
}

uint64_t ownLane(const ThreadPlace &place, unsigned /*axis*/) {
  return laneBit(place.linearThread % warpSize);
}

uint64_t warpId(const ThreadPlace &place, unsigned /*axis*/) {
  return place.linearThread / warpSize;
}

uint64_t dynamicSharedBytes(const ThreadPlace &place, unsigned /*axis*/) {
  return place.dynamicSharedBytes;
}

template <Dim3 ThreadPlace::*member> uint64_t inClusters(const ThreadPlace &place, unsigned axis) {
  return (place.*member)[axis] / place.cluster[axis];
}

uint64_t placeInCluster(const ThreadPlace &place, unsigned axis) {
  return place.blockIndex[axis] % place.cluster[axis];
}

uint64_t rankInCluster(const ThreadPlace &place, unsigned /*axis*/) {
  return placeInCluster(place, 0) +
         place.cluster[0] *
             (placeInCluster(place, 1) + place.cluster[1] * placeInCluster(place, 2));
}

uint64_t blocksInCluster(const ThreadPlace &place, unsigned /*axis*/) {
  return volume(place.cluster);
}

uint64_t isExplicitCluster(const ThreadPlace &place, unsigned /*axis*/) {
  return place.explicitCluster;
}

// The device has one multiprocessor.
constexpr Row rows[] = {
    {"%tid", true, Varies::ByThread, along<&ThreadPlace::threadIndex>},
    {"%ntid", true, Varies::ByBlock, along<&ThreadPlace::block>},
    {"%ctaid", true, Varies::ByBlock, along<&ThreadPlace::blockIndex>},
    {"%nctaid", true, Varies::ByBlock, along<&ThreadPlace::grid>},
    {"%clusterid", true, Varies::ByBlock, inClusters<&ThreadPlace::blockIndex>},
    {"%nclusterid", true, Varies::ByBlock, inClusters<&ThreadPlace::grid>},
    {"%cluster_ctaid", true, Varies::ByBlock, placeInCluster},
    {"%cluster_nctaid", true, Varies::ByBlock, along<&ThreadPlace::cluster>},
    {"%cluster_ctarank", false, Varies::ByBlock, rankInCluster},
    {"%cluster_nctarank", false, Varies::ByBlock, blocksInCluster},
    {"%is_explicit_cluster", false, Varies::ByBlock, isExplicitCluster},
    {"%laneid", false, Varies::ByThread, laneId},
    {"%warpid", false, Varies::ByThread, warpId},
    {"%lanemask_eq", false, Varies::ByThread, ownLane},
    {"%lanemask_lt", false, Varies::ByThread, lanesBelow<0, false>},
    {"%lanemask_le", false, Varies::ByThread, lanesBelow<1, false>},
    {"%lanemask_ge", false, Varies::ByThread, lanesBelow<0, true>},
    {"%lanemask_gt", false, Varies::ByThread, lanesBelow<1, true>},
    {"%nwarpid", false, Varies::ByBlock, always<64>},
    {"%smid", false, Varies::ByBlock, always<0>},
    {"%nsmid", false, Varies::ByBlock, always<1>},
    {"%gridid", false, Varies::ByBlock, always<1>},
    {"%dynamic_smem_size", false, Varies::ByBlock, dynamicSharedBytes},
    {"WARP_SZ", false, Varies::ByBlock, always<warpSize>},
};

} // namespace

std::optional<SpecialRegister> findSpecialRegister(std::string_view name,
                                                   std::string_view component) {
  const bool isAxis = component == "x" || component == "y" || component == "z";
  for (const Row &row : rows)
    if (row.name == name && (row.hasAxes ? isAxis : component.empty()))
      return SpecialRegister{.perThread = row.varies == Varies::ByThread,
                             .axis = isAxis ? static_cast<unsigned>(component[0] - 'x') : 0,
                             .read = row.read};
  return std::nullopt;
}

bool isClockRegister(std::string_view name) {
  return name == "%clock" || name == "%clock64" || name == "%globaltimer" ||
         name == "%globaltimer_lo";
}

} // namespace irscope::emulator
