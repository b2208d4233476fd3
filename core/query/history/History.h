#pragma once

#include "core/trace/Trace.h"

#include <span>
#include <stop_token>

namespace irscope {

/// Why a part's text differs from what it was.
enum class Cause {
  /// No earlier dump shows the part, so it was there by this stage.
  FirstSight,
  Pass,
  /// The stage's verdict is unknown, so passes before it may have done this.
  Doubt,
  /// The stage did nothing, and printed the part another way.
  Spelling,
};

/// The text of a part from one dump on.
struct Version {
  int stage = 0;
  int dump = 0;
  Cause cause = Cause::FirstSight;
  /// Null once the part has gone. Only its head and tail are the part's own.
  UnitPtr unit;
  Margins margins;

  /// It shows only one of the function's loops, or only changed lines.
  bool isFragment() const;
};

using PartId = uint32_t;
inline constexpr PartId noPart = UINT32_MAX;

/// A function, a global, or a module without what it holds, followed through a compilation.
struct Part {
  /// See Unit::familyKey().
  std::string key;
  std::string symbol;
  int compilation = 1;
  Language language = Language::Mlir;
  /// What holds it, where any dump shows that.
  PartId parent = noPart;
  /// It is the whole program.
  bool isRoot = false;
  /// In log order; never empty.
  std::vector<Version> versions;
};

/// A trace turned on its side: for each part of the program, the stages at which its text changed.
/// It holds no text, and costs a step for each dump and each distinct unit.
class History {
public:
  static Result<History> of(const Trace &trace, const std::stop_token &stop = {});

  const std::vector<Part> &parts() const { return parts_; }

  /// What the stage's pass ran on: one part, several for a call graph component, or none where the
  /// log does not show it.
  std::span<const PartId> subjectsOf(int stage) const { return subjects_.at(stage); }
  /// Whether the stage's pass ran on the part, or on something that holds it.
  bool reaches(int stage, PartId part) const;

  /// How many of the part's versions there were once the stage had run.
  size_t versionCount(PartId part, int stage) const;
  /// The last of those that is no fragment; null where there is none.
  const Version *versionAfter(PartId part, int stage) const;

private:
  std::vector<Part> parts_;
  std::vector<std::vector<PartId>> subjects_;
  std::vector<int> ownDumps_;
};

} // namespace irscope
