#pragma once

#include "replay/driver/Workers.h"

#include <optional>

namespace irscope {

/// The devices and tools that a replay would find.
struct Installation {
  /// None where irscope-compile does not work.
  std::optional<Toolchain> toolchain;
  /// `13.0.88`; empty without a working ptxas.
  std::string ptxasVersion;
  /// Empty where irscope-run does not work.
  std::vector<DeviceReport> devices;
  /// What keeps every replay from running. A missing GPU or toolkit is no such problem.
  std::vector<std::string> problems;
};

/// Asks the workers in `programFolder`, or else beside the running program. Blocks; any thread may
/// call it.
Installation examineInstallation(const std::filesystem::path &programFolder = {},
                                 const std::stop_token &stop = {});

/// The device that `--device` with this value would use; null where none is available.
const DeviceReport *chooseDevice(const std::vector<DeviceReport> &devices, std::string_view wanted);

} // namespace irscope
