#pragma once

#include "replay/bundle/Bundle.h"
#include "replay/compile/syntax/StageTokens.h"

namespace irscope::iree {

/// The part of CompileOptions that holds for every dispatch of a stage.
struct CodeOptions {
  std::string_view architecture;
  Instrumentation instrumentation = Instrumentation::None;
  /// The last stage before serialization, for a binary that holds no PTX. Mostly null.
  const syntax::StageTokens *unserialized = nullptr;
  bool keepsCalls = false;
};

} // namespace irscope::iree
