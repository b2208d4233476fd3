#pragma once

#include "core/producers/Producer.h"

namespace irscope {

std::vector<PassLimit> ireePassLimits();

/// Makes up for two faults of IREE's: a printer whose text does not parse, and a pass that does not
/// load a dialect whose operations it makes.
void mendIreeReproducer(std::string_view argument, std::string &module);

} // namespace irscope
