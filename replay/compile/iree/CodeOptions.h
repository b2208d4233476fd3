#pragma once

#include "replay/bundle/Bundle.h"

namespace irscope::iree {

/// The part of CompileOptions that holds for every dispatch of a stage.
struct CodeOptions {
  std::string_view architecture;
  Instrumentation instrumentation = Instrumentation::None;
  bool keepsCalls = false;
};

} // namespace irscope::iree
