#pragma once

#include "core/analysis/StageText.h"
#include "ui/code/Document.h"
#include "ui/common/Banner.h"

namespace irscope::ui {

/// What there is to see of one stage.
struct StageContent {
  /// Its diff; or else its text; or null where the log shows neither.
  SharedDocument document;
  /// Says why that is no diff, and whether the pass failed.
  Notice notice;
};

/// Slow, so not for the UI thread.
Result<StageContent> loadStage(const Trace &trace, const Stage &stage, Extent extent,
                               DiffMode mode);

} // namespace irscope::ui
