#pragma once

#include "actions/Destination.h"
#include "actions/Status.h"
#include "replay/debug/Values.h"

namespace irscope {

struct ValuesRequest {
  ValueQuery query;
  /// One of the line's values, as in `%4#1`; empty for all.
  std::string name;
  /// A `.npy` file for the first of them; its path is empty for none.
  Destination output;
};

struct ValuesReport {
  int stage = 0;
  int line = 0;
  /// Its caveats are those of the answer.
  ObservedValues observed;
  std::filesystem::path saved;
};

/// Reads `--in-launch`, `--in-block` and `--in-thread`; each is empty where it is not given.
Result<ProbeFilter> parseProbeFilter(std::string_view launch, std::string_view block,
                                     std::string_view thread);

/// What the operation on a line computed. A run that faults is a Finding, with the values until
/// then.
Result<Answer<ValuesReport>> findValues(const Trace &trace, ValuesRequest request,
                                        const std::stop_token &stop = {});

/// The first that has the name, or is a part of what has it. An empty name fits any.
Result<const ValueHistory *> valueNamed(const ValuesReport &report, std::string_view name);

/// Lists the first `limit` times that each value was computed, within a bound on all their
/// elements.
std::string toJson(const ValuesReport &report, uint64_t limit);

/// The bytes of a `.npy` file, in which a pointer is its offset. Fails with Unsupported where some
/// of the values were not kept.
Result<std::string> encodeValues(const ValueHistory &history, const AddressNames &addresses);

struct NamedValue {
  /// Of `show`.
  int line = 0;
  /// Empty for the line's first value.
  std::string name;
};

/// The same value on the other side of the stage, by the alignment of its diff; none where the pass
/// made or removed it.
Result<std::optional<NamedValue>> counterpartOf(const Trace &trace, int stage, Side side,
                                                const NamedValue &value);

} // namespace irscope
