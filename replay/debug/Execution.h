#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace irscope {

/// One run of one operation by one thread, in the terms of its stage.
struct Execution {
  struct Operand {
    /// `%3`; empty where the value cannot be matched with a name.
    std::string name;
    std::string value;
  };
  struct Thread {
    /// From 1; 0 for the host.
    uint64_t launch = 0;
    std::array<uint32_t, 3> block{};
    std::array<uint32_t, 3> thread{};
  };

  /// In `show`; 0 where the stage's dump does not have the line.
  int line = 0;
  std::string text;
  /// `FILE:LINE`; may be empty.
  std::string source;
  /// None for an operation that left no instruction, such as a constant.
  std::optional<Thread> thread;
  /// How often that thread had run it before.
  std::optional<uint32_t> iteration;
  std::vector<Operand> operands;
  /// For a load or a store, `arg0+24`, in bytes.
  std::string address;
  /// Empty where it has none, or that is not known.
  std::string value;
};

} // namespace irscope
