#pragma once

#include "tests/replay/run/support/KernelCases.h"
#include "tests/replay/run/support/Kernels.h"

#include <functional>
#include <span>

namespace irscope::test {

/// The same scattered bits for the same numbers.
uint64_t noise(uint64_t first, uint64_t second = 0);

/// Writes one kernel of one block that tries many statements, each with what it must give. The
/// kernel is as for kernelAround. A register has 16, 32 or 64 bits, or 1 for a predicate.
class StatementTable {
public:
  using PerThread = std::function<uint64_t(unsigned thread)>;

  StatementTable(std::string name, unsigned threads, std::string declarations = {},
                 PtxTarget target = {});

  std::string newRegister(unsigned bits);
  /// A register that holds these values. Statements must not change it.
  std::string input(unsigned bits, const PerThread &values);
  /// Adds statements. The outputs that follow are blamed on them.
  void run(const std::string &statements);
  /// Adds statements that are not under test.
  void prepare(const std::string &statements) { body_ += statements + "\n"; }
  void expect(const std::string &name, unsigned bits, const PerThread &values);

  /// These give an offset from %in and from %out, aligned to 256.
  size_t placeInput(std::span<const std::byte> bytes);
  size_t placeOutput(std::span<const std::byte> expected);
  /// The address at which the next expect() stores the thread's value. It is free until then.
  std::string nextSlot() const { return fmt::format("[%d31+{}]", expected_.size()); }

  KernelCase finish() const;

private:
  std::vector<uint64_t> valuesOf(unsigned bits, const PerThread &values) const;

  std::string name_;
  unsigned threads_;
  std::string declarations_;
  PtxTarget target_;
  std::string body_;
  std::string lastStatements_;
  unsigned registers_ = 0;
  std::vector<std::byte> in_;
  std::vector<std::byte> expected_;
  std::map<std::vector<uint64_t>, size_t> inputOffsets_;
  std::map<size_t, std::string> statements_;
};

} // namespace irscope::test
