#include "tests/replay/run/support/CudaToolkit.h"

namespace irscope::test {

std::filesystem::path toolkitPrograms() {
#ifdef PTXAS
  return std::filesystem::canonical(PTXAS).parent_path();
#else
  return {};
#endif
}

} // namespace irscope::test
