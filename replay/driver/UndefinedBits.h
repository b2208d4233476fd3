#pragma once

#include "replay/bundle/Outputs.h"

#include <span>

namespace irscope {

/// `result0 depends on poison from ...`.
std::string describe(const UndefinedOutput &output);

/// Null where all of that output is defined.
const UndefinedOutput *undefinedPartOf(std::span<const UndefinedOutput> undefined,
                                       std::string_view output);

/// Whether any bit of an element, which takes `elementBytes`, is undefined.
bool isUndefinedAt(const UndefinedOutput &output, size_t position, size_t elementBytes);

/// Takes a NaN as defined where only its sign and payload are not, since all NaNs compare alike.
void ignoreNanPayloads(std::span<const Output> outputs, std::vector<UndefinedOutput> &undefined);

/// Gives the undefined bits the pattern of fresh memory, so that two runs agree in them.
void fillUndefined(std::span<Output> outputs, std::span<const UndefinedOutput> undefined);

/// The first of `later` that has an undefined bit which is defined in `earlier`; else null. Only
/// the `outputs` of the earlier run count, and their NaNs only `withNans`.
const UndefinedOutput *findNewlyUndefined(std::span<const Output> outputs,
                                          std::span<const UndefinedOutput> earlier,
                                          std::span<const UndefinedOutput> later, bool withNans);

} // namespace irscope
