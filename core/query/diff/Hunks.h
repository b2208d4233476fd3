#pragma once

#include "core/query/diff/Diff.h"

namespace irscope {

/// Rows of a diff, from `begin` up to `end`.
struct Hunk {
  size_t begin = 0;
  size_t end = 0;
};

/// The changes with their context, and the alias definitions that explain them.
std::vector<Hunk> findHunks(const Diff &diff, int context);

} // namespace irscope
