#pragma once

#include "replay/compile/nvptx/PtxFeatures.h"

#include <memory>
#include <string>
#include <string_view>

namespace llvm {
class Module;
class TargetMachine;
} // namespace llvm

namespace irscope {

/// LLVM's PTX back end, set up for one architecture. It works as `llc -O0` does, so that a replay
/// repeats no optimization, and fuses no multiplication and addition that the IR keeps apart.
class Nvptx {
public:
  /// Fails with BadInput on an architecture that LLVM does not know.
  static Result<Nvptx> create(std::string_view architecture);

  /// Both are the same for every architecture. A module must have them from the start, since
  /// alignments and sizes are worked out while it is built.
  static constexpr std::string_view triple = "nvptx64-nvidia-cuda";
  static std::string dataLayout();
  /// Gives the module both.
  static void retarget(llvm::Module &module);

  /// Gives PTX of the lowest version that serves. Notes the back end's passes that change the IR.
  /// Fails with Unsupported. What the back end cannot select is instead a fatal error of LLVM's.
  Result<std::string> emit(llvm::Module &module) const;

private:
  explicit Nvptx(llvm::TargetMachine *machine);

  std::shared_ptr<llvm::TargetMachine> machine_;
};

} // namespace irscope
