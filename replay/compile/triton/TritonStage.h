#pragma once

#include "replay/bundle/Signature.h"
#include "replay/compile/syntax/StageTokens.h"

namespace irscope::triton {

/// What the text of a stage says, read without Triton.
struct TritonStage {
  /// `ttir`, `ttgir` or `llvm`.
  std::string_view level;
  /// The stage's target, 80 for `cuda:80`; none in TTIR.
  std::optional<int64_t> capability;
  std::optional<int64_t> warps;
  /// Its `num_ctas`.
  int64_t blocksPerProgram = 1;
  std::optional<int64_t> sharedBytes;
  /// For each block: global scratch memory, then that for profiles.
  std::vector<uint64_t> scratchBytes;
  Signature signature;
  /// Some argument is a tensor map that no longer shows its layout.
  bool takesOpaqueMaps = false;

  /// Fails with Unsupported for another maker's GPU, and for a kernel that a replay cannot launch.
  static Result<TritonStage> read(const syntax::StageTokens &tokens);
};

} // namespace irscope::triton
