#include "core/query/source/StageLocations.h"

#include "core/ir/IrLanguage.h"
#include "core/query/source/llvm/CarriedLocations.h"

namespace irscope {

Result<TextLocations> locationsIn(const Trace &trace, int stage, Side side, std::string_view text) {
  if (side == Side::Before && TRY(translates(trace, stage)))
    return locationsIn(trace, stage - 1, Side::After, text);
  const StageRecord record = TRY(trace.stageRecord(stage));
  TextLocations locations = TRY(irLanguage(record.stage.language).findLocations(text));
  if (const std::optional<Snapshot> &shown = side == Side::Before ? record.before : record.after)
    TRY(carryLlvmLocations(trace, record.stage, *shown, text, locations));
  return locations;
}

} // namespace irscope
