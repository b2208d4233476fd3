#pragma once

#include "actions/Status.h"
#include "core/ir/SourceLocation.h"
#include "core/query/source/Counterparts.h"

#include <stop_token>

namespace irscope {

struct LineRequest {
  int stage = 0;
  Side side = Side::After;
  /// As `show` numbers them.
  int line = 0;
  /// Compiles the stage, to find the line's PTX.
  bool withPtx = false;
};

struct PtxOfLine {
  std::string module;
  /// Numbered as `ptx --module` prints them.
  std::vector<NumberedLine> lines;
};

/// All that one line is linked to.
struct LineReport {
  Stage stage;
  Side side = Side::After;
  NumberedLine line;
  std::optional<SourceLocation> location;
  /// For each of its frames, the line of that file as it is today, where it can be read.
  std::vector<std::optional<std::string>> sourceLines;
  /// The location was carried over from another dump.
  bool isInferred = false;
  /// Across the nearest passes that changed its unit.
  std::optional<Counterparts> before;
  std::optional<Counterparts> after;
  /// None unless it was asked for.
  std::optional<std::vector<PtxOfLine>> ptx;
};

/// Fails with BadInput where the stage has no such line.
Result<Answer<LineReport>> describeLine(const Trace &trace, const LineRequest &request,
                                        const std::stop_token &stop = {});
std::string toJson(const LineReport &report);

/// The lines of some PTX that come from any of these lines of `show`. `origins` is what
/// stageLinesOf() gives of it.
std::vector<int> ptxLinesOf(const std::vector<uint32_t> &origins,
                            const std::vector<int> &stageLines);

/// `before stage 3, cse`
std::string describePlace(const Trace &trace, const Counterparts &counterparts);
/// `edited`, `same source`; for none, `made by this pass` or the like.
std::string describeBasis(const Counterparts &counterparts, bool hasLocation);

inline constexpr std::string_view inferredLocationNote =
    "the dump does not define its locations, so this one is carried over from a dump of the module";

} // namespace irscope
