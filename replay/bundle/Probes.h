#pragma once

#include "replay/bundle/Job.h"

#include <map>

// A probe makes the emulator note a value of the stage, or that control came by. Lines are those of
// the module that is compiled. docs/internals/probes.md lists the pseudo-instructions.
namespace irscope {

struct ProbeRequest {
  enum class Kind : uint8_t {
    Operation, ///< What the operation on the line gives, declares, stores or passes on.
    Arguments, ///< Those of the block that begins with the operation on the line.
    Counter,   ///< How often control reaches the operation.
  };
  Kind kind = Kind::Operation;
  uint32_t line = 0;
};

std::string encodeProbeRequests(const std::vector<ProbeRequest> &requests);
Result<std::vector<ProbeRequest>> decodeProbeRequests(std::string_view json);

/// What a value is to the operation on its line.
enum class ProbeRole : uint8_t { Result, Argument, Stored, Written, Operand, Counter };

enum class ProbeForm : uint8_t {
  Registers, ///< Each thread has all of a value of its own.
  Memory,    ///< Likewise, as a view of memory, whose sizes may vary.
  Tile,      ///< The threads of a block, or of a cluster, hold one value together.
};

/// One value that is probed. The code names it by its place in ProbePlan::sites.
struct ProbeSite {
  uint32_t line = 0;
  ProbeRole role = ProbeRole::Result;
  /// Among the values of that role.
  uint32_t number = 0;
  /// `.1.0` for a part of a structure whose members differ.
  std::string member;
  ProbeForm form = ProbeForm::Registers;
  ElementType type = ElementType::I64;
  /// Its elements are generic addresses.
  bool isPointer = false;
  /// Sizes, or dynamicSize.
  std::vector<int64_t> shape;
  /// No edge leads to such a Counter.
  bool startsFunction = false;
  /// Why the value cannot be shown; then no code names the site.
  std::string refusal;

  bool operator==(const ProbeSite &) const = default;
};

/// Which threads' values to note. Host code passes only an empty filter.
struct ProbeFilter {
  /// From 0.
  std::optional<uint64_t> launch;
  std::optional<Dim3> block;
  /// Not for a Tile.
  std::optional<Dim3> thread;

  bool operator==(const ProbeFilter &) const = default;
};

struct ProbePlan {
  std::vector<ProbeSite> sites;
  ProbeFilter filter;
  /// Beyond this, values are counted and not kept.
  uint64_t byteLimit = 0;
};

/// As add_probes.py writes them.
Result<std::vector<ProbeSite>> decodeProbeSites(std::string_view json);

/// A bundle holds its plan as a constant. This replaces any that it has.
void setProbePlan(Bundle &bundle, const ProbePlan &plan);
/// Without sites for a plain bundle. Fails with BadInput where the plan is damaged.
Result<ProbePlan> probePlanOf(const Bundle &bundle);

/// Who computed a value.
struct ProbePlace {
  /// From 1. For host code, how many launches came before.
  uint64_t launch = 0;
  bool onHost = false;
  /// For a Tile, the place of its cluster.
  Dim3 block{};
  Dim3 thread{};

  bool operator==(const ProbePlace &) const = default;
};

/// The values of one site in one thread, in their order. The last may be cut short.
struct ProbeSeries {
  uint32_t site = 0;
  ProbePlace place;
  /// How many the thread computed before these.
  uint64_t firstIteration = 0;
  uint64_t count = 0;
  std::vector<std::byte> elements;
  /// For Memory, those of each value.
  std::vector<int64_t> sizes;
  /// For each element, whether a thread gave it or memory held it. Empty for Registers.
  std::vector<uint8_t> seen;
};

/// Something that pointers may point into.
struct ProbeRegion {
  uint64_t address = 0;
  /// The number of an argument; else `space` is set.
  std::optional<uint32_t> argument;
  std::string space;
};

/// What the probes of one run saw.
struct ProbeRecord {
  /// For each site, how many values passed the filter, kept or not.
  std::vector<uint64_t> counts;
  /// By the sites of two counters.
  std::map<std::pair<uint32_t, uint32_t>, uint64_t> edges;
  /// In the order in which they began.
  std::vector<ProbeSeries> series;
  std::vector<ProbeRegion> regions;
};

std::string encodeProbeRecord(const ProbeRecord &log);
/// Fails with BadInput on damaged bytes.
Result<ProbeRecord> decodeProbeRecord(std::string_view bytes);

} // namespace irscope
