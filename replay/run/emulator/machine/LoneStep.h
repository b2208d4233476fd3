#pragma once

#include <array>
#include <cstdint>

// A long run of steps would otherwise overflow the stack in a build with sanitizers.
#if __has_cpp_attribute(clang::musttail)
#define TAIL_CALL [[clang::musttail]]
#else
#define TAIL_CALL
#endif

namespace irscope::emulator {

/// An instruction of the host's thread, in a form that needs no loop over lanes and no dispatcher:
/// each step calls the next, up to one that only Warp can take.
struct LoneStep {
  struct Tally {
    /// The sum of `skipped` over the branches taken.
    int64_t skipped = 0;
    /// Backward branches, of which the last is left to Warp.
    unsigned loopsLeft = 0;
  };
  /// Gives the step at which it stops, which has not run.
  using Run = const LoneStep *(*)(const LoneStep *, uint64_t *registers, Tally &);

  Run run = nullptr;
  uint32_t out = 0;
  std::array<uint32_t, 4> in{};
  /// For a branch, how far its target lies from the next step.
  int32_t skipped = 0;
};

} // namespace irscope::emulator
