#include "app/irscope/commands/InputOptions.h"

#include "replay/driver/Arguments.h"

namespace irscope {

std::vector<Option> InputOptions::options() {
  return {
      {"--arg", &arguments_,
       "I=VALUE for argument I, from 0: @a.npy, 37, 64x32xf16, 64xi32=0..9 or 64xf32=0"},
      {"--seed", &seed_, "Picks the random inputs (default: 0)"},
      {"--grid", &grid_, "X,Y,Z blocks, for a bare kernel whose stage does not say"},
      {"--block", &block_, "X,Y,Z threads, likewise"},
      {"--shared-bytes", &sharedBytes_, "Dynamic shared memory, likewise"},
  };
}

Result<ReplayRequest> InputOptions::checkedRequest(const StageOptions &stage) const {
  ReplayRequest request{.compile = TRY(stage.checkedRequest()), .seed = seed_};
  request.arguments = TRY(splitArgumentOptions(arguments_));
  request.compile.launch = TRY(parseLaunchOptions(grid_, block_, sharedBytes_));
  return request;
}

} // namespace irscope
