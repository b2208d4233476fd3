#include "actions/replay/ReplayOptions.h"

#include "replay/driver/Arguments.h"

namespace irscope {

Result<ReplayRequest> withInputs(ReplayRequest request, const InputSettings &settings) {
  request.arguments = TRY(splitArgumentOptions(settings.arguments));
  request.compile.launch =
      TRY(parseLaunchOptions(settings.grid, settings.block, settings.sharedBytes));
  return request;
}

} // namespace irscope
