#include "replay/compile/iree/syntax/Omissions.h"

#include <algorithm>

namespace irscope::iree {
namespace {

struct Omission {
  /// The name starts with one of these.
  std::vector<std::string_view> starts;
  Caveat caveat;
};

const std::vector<Omission> &omissions() {
  // Timepoints become fences, and concurrent regions the commands between two barriers.
  static const std::vector<Omission> all{
      {{"stream.timepoint.", "!stream.timepoint"},
       {CaveatKind::Dropped,
        "the replay drops timepoints and runs the operations in order, which hides a missing wait",
        {"stream.timepoint", "await("}}},
      {{"hal.fence.", "!hal.fence", "hal.tensor.barrier"},
       {CaveatKind::Dropped,
        "the replay drops fences and runs the operations in order, which hides a missing wait",
        {"hal.fence", "hal.tensor.barrier", " wait(", "stream.timepoint", "await("}}},
      {{"stream.async.concurrent", "stream.cmd.concurrent"},
       {CaveatKind::Dropped,
        "the replay runs concurrent operations in order, which hides a race between them",
        {"stream.async.concurrent", "stream.cmd.concurrent", "iree-stream-schedule-concurrency"}}},
      {{"stream.async.fill", "stream.async.update", "stream.async.copy", "stream.async.store"},
       copiesTiedResults()},
      {{"hal.command_buffer.execution_barrier"},
       {CaveatKind::Dropped,
        "the replay runs commands in order, which hides a missing barrier between them",
        {"hal.command_buffer.execution_barrier", "stream.async.concurrent", "stream.cmd.concurrent",
         "iree-stream-schedule-concurrency"}}},
      {{"iree_encoding.", "#iree_encoding."},
       {CaveatKind::Dropped,
        "the replay takes encodings that state no layout as the identity, which hides a wrong one",
        {"iree_encoding."}}},
      {{"iree_vector_ext.to_layout"},
       {CaveatKind::Dropped,
        "the replay takes vector layouts as the identity, which hides a wrong one",
        {"iree_vector_ext.to_layout", "#iree_vector_ext.nested_layout"}}},
      {{"iree_codegen.swizzle_hint"},
       {CaveatKind::Dropped,
        "the replay takes swizzles as the identity, which hides a wrong one",
        {"iree_codegen.swizzle_hint"}}},
  };
  return all;
}

} // namespace

void noteOmissions(std::string_view name, Caveats &caveats) {
  for (const Omission &omission : omissions())
    if (std::ranges::any_of(omission.starts,
                            [&](std::string_view start) { return name.starts_with(start); }))
      addCaveat(caveats, omission.caveat);
}

Caveat copiesTiedResults() {
  return {CaveatKind::Redone,
          "the replay copies each resource that is written in place, which hides a missing clone",
          {"stream.async.clone", "iree-stream-materialize-copy-on-write",
           "iree-stream-elide-async-copies", "iree-stream-emplace-allocations"}};
}

} // namespace irscope::iree
