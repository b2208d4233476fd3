#pragma once

#include "replay/debug/ProbedRun.h"
#include "replay/debug/ValueHistory.h"

namespace irscope {

struct ValueQuery {
  ReplayRequest replay;
  /// Of `show`, from 1.
  int line = 0;
  ProbeFilter filter;
  uint64_t byteLimit = probeByteLimit;
};

/// Where pointers may point.
class AddressNames {
public:
  AddressNames() = default;
  AddressNames(const std::vector<ProbeRegion> &regions, const Signature &signature);

  struct Place {
    /// An argument or a space of memory; empty for any other address.
    std::string_view base;
    /// In bytes; without a base, the address itself.
    int64_t offset = 0;
  };
  Place find(uint64_t address) const;

private:
  std::map<uint64_t, std::string> names_;
};

struct ObservedValues {
  std::string entry;
  /// The line, without its indentation.
  std::string text;
  /// At least one: the results, and then the arguments that the line declares.
  std::vector<ValueHistory> values;
  /// The name of each further value, and why it cannot be shown.
  std::vector<std::pair<std::string, std::string>> refused;
  AddressNames addresses;
  /// What ended the run early. The values are those until then.
  std::optional<Error> fault;
  Caveats caveats;
};

/// What the operation on a line computed, on the emulator. Fails with BadInput for a line that has
/// no value. Blocks; any thread may call it.
Result<ObservedValues> observeValues(const Trace &trace, const ValueQuery &query);

} // namespace irscope
