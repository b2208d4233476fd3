#pragma once

#include "core/trace/TraceWriter.h"
#include "parser/split/mlir/KnownUnits.h"

namespace irscope {

/// Cuts MLIR into units and stores them.
class MlirSplitter {
public:
  /// `writer` must outlive the splitter.
  explicit MlirSplitter(TraceWriter &writer) : writer_(writer) {}

  /// Fails with BadInput on text that holds no operation or is past a limit. With `asModule`, a
  /// lone operation stands in the module that a source file implies.
  Result<SplitDump> split(std::string_view text, bool asModule);

private:
  TraceWriter &writer_;
  KnownUnits known_;
};

} // namespace irscope
