#pragma once

#include "tests/replay/compile/iree/Dispatches.h"

namespace irscope::test {

/// A dispatch for hip with three bindings, in which `%tid` is the thread's id.
inline std::string hipDispatch(const std::string &body, int threads = 64, int lanes = 64) {
  std::string text =
      DispatchText{.body = "%tid = gpu.thread_id x\n%c0 = arith.constant 0 : index\n" + body,
                   .bindings = 3,
                   .workgroupSize = fmt::format("{}, 1, 1", threads),
                   .backend = "rocm"}
          .text();
  const std::string_view stated = "subgroup_size = 32";
  return text.replace(text.find(stated), stated.size(), fmt::format("subgroup_size = {}", lanes));
}

} // namespace irscope::test
