#pragma once

#include "replay/bundle/Job.h"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace irscope {

/// One scalar or pointer that a kernel takes: a parameter, or a member of one that is a structure.
struct KernelSlot {
  size_t parameter = 0;
  size_t byteOffset = 0;
  Parameter value;
};

/// What the PTX of a kernel, and of the functions that it calls, says about how to launch it.
struct KernelFacts {
  std::string name;
  std::vector<size_t> parameterBytes;
  std::vector<bool> readsParameter;
  /// PTX gives many parameters only a width, so their types come from how the kernel uses them.
  std::vector<KernelSlot> slots;
  std::optional<Dim3> requiredBlock;
  std::optional<Dim3> requiredCluster;
  /// The number of axes on whose sizes it depends, from x up to the last that it reads.
  uint32_t gridRank = 0;
  uint32_t blockRank = 0;
  bool usesDynamicSharedMemory = false;
};

/// Finding the slots takes most of the time.
enum class Slots : bool { Find, Skip };

/// Fails with Unsupported on text that is not PTX for 64-bit addresses.
Result<std::vector<KernelFacts>> studyKernels(std::string_view ptx, Slots slots = Slots::Find);

/// Gives an argument that nothing reads a value, so that no one is asked for it.
void markUnused(Parameter &argument);

/// One argument for each slot.
Signature signatureOf(std::string entry, const std::vector<KernelSlot> &slots);

} // namespace irscope
