#pragma once

#include "core/query/history/Blame.h"
#include "core/support/Caveat.h"
#include "core/support/Plural.h"
#include "core/support/Shortened.h"
#include "core/trace/ShortPassName.h"

#include <fmt/ranges.h>

#include <chrono>
#include <span>

namespace irscope {

// How irscope names things for people. All of it may quote a log, and is not yet escaped.

/// `changed`, `no-op, wrapper`, `changed, FAILED`.
std::string describeVerdict(const Stage &stage);

/// `CSE (cse)`.
std::string describePass(const std::string &pass, const std::string &argument);

/// `func.func @f`.
std::string describeUnit(const Stage &stage);

/// `stage 3, cse on func.func @f`.
std::string describeStage(const Stage &stage);

/// `150 stages: 13 changed, 136 no-op, 1 unknown; 3 failed`.
std::string describeTotals(const Trace &trace);

/// `12`; `<=12` for a first sight; `12?` where earlier passes may have done it.
std::string describeOrigin(LineOrigin origin);

/// A warning as it is, and an approximation after `approximate: `.
std::string describeCaveat(const Caveat &caveat);

/// `, about 40 s left`; empty for a time too short to mention.
std::string describeTimeLeft(double seconds);
/// The same for work that goes at an even pace. `done` is at most `total`.
std::string describeTimeLeft(std::chrono::steady_clock::time_point start, uint64_t done,
                             uint64_t total);

/// `a, b and 3 more`.
template <typename T> std::string listOf(const std::vector<T> &items, size_t limit) {
  const size_t listed = std::min(items.size(), limit);
  return fmt::format("{}{}", fmt::join(items.begin(), items.begin() + listed, ", "),
                     listed < items.size() ? fmt::format(" and {} more", items.size() - listed)
                                           : "");
}

} // namespace irscope
