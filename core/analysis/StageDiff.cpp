#include "core/analysis/StageDiff.h"

namespace irscope {

Result<Diff> diffStage(const Trace &trace, int stage, Extent extent, DiffMode mode) {
  const std::string after = TRY(stageText(trace, stage, Side::After, extent));
  return diffTexts(TRY(stageText(trace, stage, Side::Before, extent)), after, mode);
}

Result<Diff> diffStages(const Trace &trace, int from, int to, DiffMode mode) {
  const std::string before = TRY(stageText(trace, from, Side::After, Extent::Whole));
  return diffTexts(before, TRY(stageText(trace, to, Side::After, Extent::Whole)), mode);
}

} // namespace irscope
