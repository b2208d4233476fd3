#pragma once

#include "replay/run/ptx/PtxInterface.h"

namespace irscope {

/// What a module's code asks of the GPU beside its arguments.
struct ModuleNeeds {
  bool hasVariables = false;
  bool usesHeap = false;
  bool prints = false;
  /// It has recursion, indirect calls or `alloca`. The driver sizes any other stack itself.
  bool hasOpenStack = false;

  /// The driver may know syntax that the parser does not, and such a module may need anything.
  static ModuleNeeds of(std::string_view ptx, const PtxInterface &interface);
};

} // namespace irscope
