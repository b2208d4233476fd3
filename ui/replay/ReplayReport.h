#pragma once

#include "replay/driver/Replay.h"
#include "ui/code/Document.h"
#include "ui/common/Banner.h"

namespace irscope::ui {

/// A replay, with all that takes time to derive from it.
struct ReplayReport {
  struct Listing {
    QString name;
    SharedDocument ptx;
  };

  std::shared_ptr<const Replay> replay = std::make_shared<const Replay>();
  /// The status, and the device.
  Notice notice;
  /// One for each output.
  QStringList summaries;
  /// The kernel modules, then the host part.
  std::vector<Listing> listings;
  /// The error, the approximations and the warnings, in full.
  SharedDocument messages;
  size_t messageCount = 0;
  SharedDocument printed;
};

/// Reads every output, so it is not for the UI thread.
ReplayReport reportOn(Replay finished, int stage);

} // namespace irscope::ui
