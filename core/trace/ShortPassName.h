#pragma once

#include "core/trace/Stage.h"

namespace irscope {

/// `cse`, or `CSE` where the log has no arguments.
inline const std::string &shortPassName(const Stage &stage) {
  return stage.argument.empty() ? stage.pass : stage.argument;
}

} // namespace irscope
