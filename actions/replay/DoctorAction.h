#pragma once

#include "actions/Status.h"
#include "replay/driver/Doctor.h"

namespace irscope {

struct DoctorReport {
  Installation installation;
  bool hasWindow = false;
  /// Empty where none is available.
  std::string defaultDevice;
  std::filesystem::path samples;
};

/// The folder of sample logs that goes with the programs; empty where there is none.
std::filesystem::path findSamples(const std::filesystem::path &programFolder);

/// Asks the programs in `programFolder`, or else beside the running one. The status is Failed where
/// no replay could run.
Answer<DoctorReport> checkInstallation(const std::filesystem::path &programFolder = {},
                                       const std::stop_token &stop = {});
std::string toJson(const DoctorReport &report);

struct DoctorRow {
  std::string label;
  /// What was found, or else what its absence costs and how to mend it.
  std::string text;
};

/// All but the installation's problems.
std::vector<DoctorRow> describeInstallation(const DoctorReport &report);

} // namespace irscope
