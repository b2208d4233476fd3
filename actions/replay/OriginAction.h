#pragma once

#include "actions/Status.h"
#include "replay/debug/Chain.h"

namespace irscope {

struct OriginRequest {
  ReplayRequest replay;
  /// `arg0[6]`, `result0[2, 3]`, or the name of a scalar. One index is a row-major position.
  std::string element;
};

struct OriginReport {
  int stage = 0;
  Chain chain;
};

/// Which thread stored an element of an output, and the operations behind it. It always runs on the
/// emulator, and a caveat says so where the request is for a GPU.
Result<Answer<OriginReport>> findOrigin(const Trace &trace, OriginRequest request,
                                        const std::stop_token &stop = {});

std::string toJson(const OriginReport &report);

/// `arg0[6] is 1, stored in launch 1, ...`.
std::string summaryOf(const Chain &chain);
/// `value`, `address` or `condition`.
std::string_view nameOf(Chain::Link::Role role);

} // namespace irscope
