#pragma once

#include "replay/bisect/EntryCode.h"
#include "replay/bisect/inputs/InputSpace.h"

namespace irscope::bisection {

struct FirstInput {
  TestInput input;
  /// Why what a replay infers would not do, as a clause; empty where it is that, or there is none.
  std::string flaw;
  /// Each run takes so long that no other input is worth trying.
  bool isLarge = false;
};

/// Finds an input on which the earliest point that runs is defined and steady, and writes numbers.
/// Settles for less where it must. Sets the space's open launch. Fails with BadInput, naming the
/// options to give, where values are needed and no guess runs.
Result<FirstInput> findFirstInput(EntryCode &code, const std::vector<ProbePoint> &points,
                                  InputSpace &space);

} // namespace irscope::bisection
