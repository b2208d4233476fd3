#include "replay/compile/probes/ProbeScope.h"

#include <bit>

namespace irscope {
namespace {

thread_local ProbeScope *innermost = nullptr;

} // namespace

ProbeScope::ProbeScope(std::vector<ProbeRequest> requests) : requests_(std::move(requests)) {
  innermost = requests_.empty() ? nullptr : this;
}

ProbeScope::~ProbeScope() {
  innermost = nullptr;
}

ProbeScope *ProbeScope::current() {
  return innermost;
}

const std::vector<ProbeRequest> &ProbeScope::takeRequests() {
  taken_ = true;
  return requests_;
}

uint32_t ProbeScope::add(ProbeSite site) {
  const uint32_t number =
      numbers_.try_emplace({site.line, site.role, site.number, site.member}, sites_.size())
          .first->second;
  sites_.resize(numbers_.size());
  sites_[number] = std::move(site);
  return number;
}

ProbeSite *ProbeScope::find(uint32_t number) {
  return number < sites_.size() ? &sites_[number] : nullptr;
}

Result<Bundle> ProbeScope::finish(Bundle bundle) const {
  if (requests_.empty())
    return bundle;
  if (!taken_)
    return fail(ErrorKind::Unsupported,
                "irscope cannot look into this stage, which is PTX or which only an older MLIR "
                "reads: try a stage in LLVM IR, or one that MLIR 22 reads");
  ProbePlan plan{sites_};
  // Only without a rewrite does a probe that is gone show that nothing reaches it.
  for (uint32_t number = 0; areAdded && number < sites_.size(); ++number)
    if (!emitted_.contains(number) && sites_[number].refusal.empty())
      plan.sites[number].refusal =
          "the replay leaves it out, since the entry never reaches it or "
          "since the replay works it out in its own way, as it does a grid";
  setProbePlan(bundle, plan);
  if (tookLastOfSeveral)
    bundle.caveats.push_back({CaveatKind::StandIn, "several operations stand for that line in the "
                                                   "replay, and these are the last one's values"});
  return bundle;
}

std::optional<ElementType> integerTypeFor(unsigned bits, bool isUnsigned) {
  if (bits == 1)
    return ElementType::I1;
  return parseElementType(
      fmt::format("{}i{}", isUnsigned ? "u" : "", std::max(8U, std::bit_ceil(bits))));
}

} // namespace irscope
