#pragma once

#include "replay/bundle/Outputs.h"

// What an entry leaves in the globals that its module exports is among its outputs.
namespace irscope {

/// The numbers of one global, or of one member of a global that is a structure or an array of them.
struct GlobalPart {
  std::string global;
  /// Of a member's first element, in bytes; none for a whole global.
  std::optional<uint64_t> offset;
  ElementType type = ElementType::I8;
  std::vector<int64_t> shape;
  std::vector<int64_t> byteStrides;
};

/// Just before the entry, the host PTX calls this with the address of each part's global, in their
/// order. The outcome's results then end in two arrays for each part: before the entry and after.
inline constexpr std::string_view watchGlobalName = "irscope_watch_global";

/// The constant under which a bundle lists its parts.
Constant describeGlobals(const std::vector<GlobalPart> &parts);
/// Fails with BadInput where the list is damaged.
Result<std::vector<GlobalPart>> globalsOf(const Bundle &bundle);

/// `global.NAME` or `global.NAME.OFFSET`, fit to be the name of a file.
std::string outputNameOf(const GlobalPart &part);
bool isGlobalOutput(std::string_view name);

struct RunArrays {
  /// Those of takeOutputs(), then the globals.
  std::vector<Output> outputs;
  std::vector<Output> initialGlobals;
};

/// Moves the arrays out of the outcome of a bundle with these parts.
RunArrays takeArrays(Outcome &outcome, const std::vector<GlobalPart> &parts);

} // namespace irscope
