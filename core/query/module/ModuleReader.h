#pragma once

#include "core/ir/IrLanguage.h"
#include "core/query/module/StageText.h"

namespace irscope {

/// One side of a stage that the log shows.
struct StageSide {
  const Trace &trace;
  const StageRecord &record;
  Side side;

  const Snapshot &snapshot() const { return side == Side::Before ? *record.before : *record.after; }
};

/// Puts a program together from the dumps of one DumpScope. StageText.h says what each gives.
class ModuleReader {
public:
  virtual ~ModuleReader() = default;

  virtual Result<std::string> stageText(const StageSide &at, Extent extent) const = 0;
  virtual Result<std::string> comparableText(const StageSide &at, Extent extent) const {
    return stageText(at, extent);
  }
  virtual Result<std::string> symbolText(const StageSide &at, const Stage &named) const = 0;
  virtual Result<ReplayModule> replayModule(const StageSide &at,
                                            const std::string &entry) const = 0;
  virtual Result<ReplayModule> passInput(const StageSide &at) const { return replayModule(at, {}); }
};

const ModuleReader &moduleReaderFor(DumpScope scope);

} // namespace irscope
