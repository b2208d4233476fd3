#include "replay/run/emulator/machine/Vectors.h"

#include <cstdlib>
#include <string_view>

namespace irscope::emulator {
namespace {

Vectors chooseVectors() noexcept {
#ifdef __x86_64__
  const char *setting = std::getenv("IRSCOPE_VECTORS");
  const std::string_view wanted = setting != nullptr ? setting : "";
  __builtin_cpu_init();
  // Each processor that has these has the other features of Vectors.h too.
  if (wanted != "portable" && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
      __builtin_cpu_supports("bmi2"))
    return wanted != "avx2" && __builtin_cpu_supports("avx512vl") ? Vectors::Avx512 : Vectors::Avx2;
#endif
  return Vectors::Portable;
}

} // namespace

const Vectors usedVectors = chooseVectors();

} // namespace irscope::emulator
