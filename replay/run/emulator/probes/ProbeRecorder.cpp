#include "replay/run/emulator/probes/ProbeRecorder.h"

#include "replay/run/emulator/machine/AddressMap.h"

namespace irscope::emulator {

void ProbeRecorder::start(ProbePlan plan) {
  plan_ = std::move(plan);
  record_.counts.resize(plan_.sites.size());
  bytesLeft_ = plan_.byteLimit;
  using ptx::Space;
  for (const Space space : {Space::Shared, Space::Local, Space::Const, Space::Param})
    record_.regions.push_back({windowBase(space), std::nullopt, std::string(ptx::nameOf(space))});
}

void ProbeRecorder::noteArgument(uint32_t number, uint64_t address) {
  record_.regions.push_back({address, number});
}

bool ProbeRecorder::reserve(uint64_t bytes) {
  const bool fits = bytes < bytesLeft_;
  bytesLeft_ = fits ? bytesLeft_ - bytes : 0;
  return fits;
}

ProbeSeries *ProbeRecorder::addSeries(uint32_t site, const ProbePlace &place,
                                      uint64_t firstIteration) {
  if (!reserve(sizeof(ProbeSeries)))
    return nullptr;
  return &series_.emplace_back(ProbeSeries{site, place, firstIteration});
}

std::string ProbeRecorder::finish() {
  for (; !series_.empty(); series_.pop_front())
    record_.series.push_back(std::move(series_.front()));
  return encodeProbeRecord(std::exchange(record_, {}));
}

} // namespace irscope::emulator
