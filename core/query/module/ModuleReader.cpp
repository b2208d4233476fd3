#include "core/query/module/ModuleReader.h"

#include "core/query/module/llvm/LlvmModuleReader.h"
#include "core/query/module/mlir/MlirModuleReader.h"

namespace irscope {
namespace {

class WholeProgramReader : public ModuleReader {
public:
  Result<std::string> stageText(const StageSide &at, Extent /*extent*/) const override {
    return at.trace.bodyOf(TRY(at.trace.dump(at.snapshot().dump)));
  }

  Result<std::string> symbolText(const StageSide & /*at*/, const Stage & /*named*/) const override {
    return std::string();
  }

  Result<ReplayModule> replayModule(const StageSide &at,
                                    const std::string & /*entry*/) const override {
    return ReplayModule{TRY(stageText(at, Extent::Whole))};
  }
};

} // namespace

const ModuleReader &moduleReaderFor(DumpScope scope) {
  static const WholeProgramReader wholeProgram;
  switch (scope) {
  case DumpScope::NestedOperation:
    return mlirModuleReader();
  case DumpScope::Function:
    return llvmModuleReader();
  case DumpScope::WholeProgram:
    break;
  }
  return wholeProgram;
}

} // namespace irscope
