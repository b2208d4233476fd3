#pragma once

#include "core/support/Result.h"

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace irscope {

struct KernelInterface {
  std::string name;
  /// The size of each parameter.
  std::vector<size_t> parameterBytes;
  /// As in `.reqnctapercluster`.
  std::optional<std::array<uint32_t, 3>> requiredCluster;
};

/// What a launcher must know of a PTX module.
struct PtxInterface {
  /// 84 for `.version 8.4`.
  int version = 0;
  /// As in `.target`: `sm_80`, `sm_90a`.
  std::string target;
  /// Its number: 80, 90.
  int architecture = 0;
  std::vector<KernelInterface> kernels;
  /// Functions that it declares and does not define.
  std::vector<std::string> externalFunctions;
};

/// Reads declarations only, so it takes instructions that the emulator lacks.
Result<PtxInterface> readPtxInterface(std::string_view ptx);

} // namespace irscope
