#pragma once

#include "replay/bundle/Compare.h"
#include "replay/driver/Replay.h"

#include <functional>
#include <span>

namespace irscope {

struct OutputComparison {
  std::string name;
  ArrayComparison arrays;
};

/// The errors that a comparison lets pass, so that another can do the same.
struct Allowances {
  /// By an output's name. The empty name stands for the printed text and any other output. None has
  /// an `initial`.
  std::map<std::string, CompareOptions> byOutput;

  CompareOptions of(const std::string &output) const;
};

/// How two replays of one entry, on the same inputs, agree.
struct Comparison {
  /// The worst of the outputs and the printed text. None where the replays show nothing: one did
  /// not end `ok`, or there is no output.
  std::optional<Agreement> agreement;
  /// Why there is none, or else the first difference.
  std::string reason;
  std::vector<OutputComparison> outputs;
  TextComparison printed;
  Allowances allowances;
};

/// What a run has left.
struct RunOutputs {
  std::span<const Output> arrays;
  std::string_view printed;
  /// One thread printed it all, so the order of the lines is part of the result.
  bool printsInOrder = false;
};

/// Compares each of `expected`'s arrays with the one of its name, and the printed text.
/// `optionsFor` takes an array's name, which is empty for the text.
Comparison compareOutputs(const RunOutputs &expected, const RunOutputs &actual,
                          const std::function<CompareOptions(const std::string &)> &optionsFor);

Comparison compareReplays(const Replay &expected, const Replay &actual,
                          const Allowances &allowances = {});

} // namespace irscope
