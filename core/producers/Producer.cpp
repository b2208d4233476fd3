#include "core/producers/Producer.h"

namespace irscope {

// Each is defined in the file of its name.
Producer ireeProducer();
Producer llvmProducer();
Producer mlirProducer();
Producer tritonProducer();

std::span<const Producer> producers() {
  static const std::array all{ireeProducer(), tritonProducer(), mlirProducer(), llvmProducer()};
  return all;
}

void ProducerDetector::noteHeader(std::string_view argument, std::string_view operation,
                                  bool followsSuccess) {
  dumpsAfterSuccess_ |= followsSuccess;
  for (const Producer &each : producers())
    if (producer_ == nullptr && each.recognizes != nullptr && each.recognizes(argument, operation))
      producer_ = &each;
}

std::optional<OwnDumping> ProducerDetector::ownDumping() const {
  return producer_ == nullptr || dumpsAfterSuccess_ ? std::nullopt : producer_->ownDumping;
}

std::string_view ProducerDetector::limitOf(std::string_view argument) const {
  if (producer_ != nullptr)
    for (const PassLimit &limit : producer_->passLimits)
      for (const std::string_view start : limit.passes)
        if (argument.starts_with(start))
          return limit.warning;
  return {};
}

void ProducerDetector::mendReproducer(std::string_view argument, std::string &module) const {
  if (producer_ != nullptr && producer_->mendReproducer != nullptr)
    producer_->mendReproducer(argument, module);
}

PassManager ProducerDetector::passManager(Language language) const {
  PassManager manager = irLanguage(language).passManager;
  if (const std::optional<OwnDumping> own = ownDumping()) {
    manager.oneWriter = own->oneWriter;
    manager.smallerDumps = own->smallerDumps;
  }
  if (producer_ != nullptr && !producer_->optTool.empty() && irLanguage(language).nestsOperations())
    manager.optTool = producer_->optTool;
  return manager;
}

} // namespace irscope
