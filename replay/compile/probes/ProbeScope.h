#pragma once

#include "replay/bundle/Probes.h"

#include <set>

namespace irscope {

/// While it lives, whichever front ends a stage passes through on this thread add the probes that
/// are asked for, and list their sites here. One at a time.
class ProbeScope {
public:
  explicit ProbeScope(std::vector<ProbeRequest> requests);
  ~ProbeScope();
  ProbeScope(const ProbeScope &) = delete;
  ProbeScope &operator=(const ProbeScope &) = delete;

  /// Null where no probe is asked for.
  static ProbeScope *current();

  /// For a front end that is about to look for their lines.
  const std::vector<ProbeRequest> &takeRequests();
  /// Gives the site's number. A stage may be parsed again, so it replaces an earlier site for the
  /// same value.
  uint32_t add(ProbeSite site);
  /// Null for a number that add() has not given.
  ProbeSite *find(uint32_t number);

  void noteEmitted(uint32_t number) { emitted_.insert(number); }

  /// Gives the bundle its plan. Fails with Unsupported where no front end has taken the requests.
  Result<Bundle> finish(Bundle bundle) const;

  /// A front end has added the probes, and hands its code on to another.
  bool areAdded = false;
  /// A probe took the last of several operations that a rewrite has made of one.
  bool tookLastOfSeveral = false;

private:
  std::vector<ProbeRequest> requests_;
  std::vector<ProbeSite> sites_;
  std::map<std::tuple<uint32_t, ProbeRole, uint32_t, std::string>, uint32_t> numbers_;
  std::set<uint32_t> emitted_;
  bool taken_ = false;
};

/// The type in which an integer of that width is kept; none above 64 bits.
std::optional<ElementType> integerTypeFor(unsigned bits, bool isUnsigned = false);

} // namespace irscope
