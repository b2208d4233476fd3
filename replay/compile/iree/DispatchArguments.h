#pragma once

#include "replay/bundle/Signature.h"
#include "replay/compile/MlirOperations.h"
#include "replay/compile/iree/Dispatch.h"

#include <map>

namespace irscope::iree {

/// The bindings of `function`, each as the array that it views, and then its push constants.
/// Those that are not `given` are chosen.
Result<std::vector<Parameter>> inferArguments(func::FuncOp function,
                                              const Declarations &declarations,
                                              std::span<const int32_t> given = {});

/// For a dispatch whose code shows no types: a pointer for each binding.
std::vector<Parameter> untypedArguments(const Declarations &declarations);

/// For a dispatch that its program calls: the bytes of each binding, the push constants, and the
/// workload as further push constants.
std::vector<Parameter> wholeBindingArguments(size_t bindings, size_t constants, size_t workload);

size_t countBindings(const Signature &signature);
/// Whether the earliest stage has no view of this binding.
bool isUnused(const Parameter &binding);

/// The push constant that holds a part of the workload. Its role says so, since later stages do
/// not.
std::optional<size_t> constantHolding(const Signature &signature, int64_t workloadOrdinal);

/// Where an inferred binding's array starts in the binding, under the suggested push constants.
/// Its role says so, which lets a later stage find that a pass has moved it.
int64_t firstByteOf(const Parameter &binding);

struct TensorPlace {
  size_t binding = 0;
  int64_t byteOffset = 0;
};

/// Where each of findDispatchTensors() lies. A binding's role says so, unless it holds just the
/// tensor of its own number.
std::map<size_t, TensorPlace> placesOfTensors(const Signature &signature);

} // namespace irscope::iree
