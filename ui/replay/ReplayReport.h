#pragma once

#include "actions/replay/ReplayAction.h"
#include "ui/code/Document.h"
#include "ui/common/Banner.h"
#include "ui/replay/ArrayPlane.h"

namespace irscope::ui {

struct PtxListing {
  QString name;
  SharedDocument ptx;
  /// As stageLinesOf() gives them.
  std::vector<uint32_t> stageLines;
};

/// The kernel modules, then the host part. Not for the UI thread.
std::vector<PtxListing> listingsOf(const Bundle &bundle);

/// A replay, with all that takes time to derive from it.
struct ReplayReport {
  struct OutputFacts {
    QString summary;
    /// Null where it was compared with nothing.
    std::shared_ptr<const ArrayDifference> difference;
    /// The position of the first element that differs.
    std::optional<size_t> firstDifference;
  };

  std::shared_ptr<const Replay> replay = std::make_shared<const Replay>();
  /// The status, the device, and how the comparison came out.
  Notice notice;
  /// One for each of the replay's.
  std::vector<OutputFacts> outputs;
  std::vector<PtxListing> listings;
  /// The error, the caveats and the warnings, in full.
  SharedDocument messages;
  size_t messageCount = 0;
  SharedDocument printed;
};

/// `subject` is what ran, `Stage 3`, and `reference` what it was compared with. Reads every output,
/// so it is not for the UI thread.
ReplayReport reportOn(Answer<RunReport> answer, const QString &subject,
                      const QString &reference = {});

} // namespace irscope::ui
