#pragma once

#include "replay/bundle/Job.h"
#include "tests/support/Expect.h"

#include <map>
#include <string>
#include <vector>

namespace irscope::test {

/// The parts of a module with one executable. `#layout` is defined, and `#sb` stands for the memory
/// space of a binding.
struct DispatchText {
  std::string aliases;
  /// The function's code, without the last `return`.
  std::string body;
  int bindings = 2;
  int constants = 0;
  /// Empty to leave out translation_info.
  std::string workgroupSize = "64, 1, 1";
  /// The code of the export's region.
  std::string counts = "%x, %y, %z = flow.dispatch.workgroup_count_from_slice\n"
                       "hal.return %x, %y, %z : index, index, index";
  std::string backend = "cuda";

  std::string text() const;
};

/// `%name = hal.interface.binding.subspan ...`, and a line end.
std::string subspan(std::string_view name, int binding, std::string_view type,
                    std::string_view offset = {});
/// `%name = hal.interface.constant.load ...`, and a line end.
std::string pushConstant(std::string_view name, int ordinal);

/// The stage's only entry.
Signature signatureOf(const std::string &stage);

/// The message with which the stage is found unsupported.
std::string refusalOf(const std::string &stage);

struct DispatchRun {
  Bundle bundle;
  std::vector<Array> inputs;
  Outcome outcome;

  /// A binding's elements before and after the run. All but the first throw if it failed.
  std::vector<double> before(size_t binding) const;
  std::vector<double> after(size_t binding) const;
  std::vector<double> result(size_t number) const;
};

struct RunOptions {
  /// In place of the stage's own.
  std::optional<Signature> signature;
  /// By argument number: the shape of a binding, or the one value of a push constant.
  std::map<size_t, std::vector<int64_t>> given;
  std::optional<Dim3> grid;
};

/// Compiles a stage and emulates it on small whole numbers, on which float arithmetic is exact.
DispatchRun runDispatch(const std::string &stage, const RunOptions &options = {});

} // namespace irscope::test
