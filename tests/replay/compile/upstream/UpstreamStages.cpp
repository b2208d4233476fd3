#include "tests/replay/compile/upstream/UpstreamStages.h"

#include "replay/compile/upstream/UpstreamFrontEnd.h"
#include "tests/support/Process.h"

#include <stdexcept>

namespace irscope::test::upstream {

std::string after(std::string_view program, std::string_view passes) {
  if (passes.empty())
    return std::string(program);
  const Finished finished = runProgram(
      {"mlir-opt-22", fmt::format("--pass-pipeline=builtin.module({})", passes)}, program);
  if (finished.status != 0)
    throw std::runtime_error(finished.err);
  return finished.out;
}

Result<Bundle> compile(std::string_view program, std::string_view passes,
                       std::string architecture) {
  const std::vector<Signature> entries = TRY(upstreamFrontEnd.findEntries(program));
  if (entries.size() != 1)
    throw std::runtime_error("the program has several entries");
  return upstreamFrontEnd.compile(after(program, passes), {entries[0], std::move(architecture)});
}

} // namespace irscope::test::upstream
