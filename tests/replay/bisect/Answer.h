#pragma once

#include "tests/replay/driver/Support.h"
#include "tests/support/Process.h"

#include <nlohmann/json.hpp>

namespace irscope::test {

/// What `irscope bisect --json` gave.
struct Answer {
  int status = 0;
  nlohmann::json report;

  Answer(const std::string &log, std::vector<std::string> options) {
    options.insert(options.begin(), {"bisect", log, "--json", "--device=cpu"});
    const Finished finished = runIrscope(options);
    status = finished.status;
    report = nlohmann::json::parse(finished.out);
  }

  /// `culprit 3-5`, `culprit 3`, `agree`, `partial` or `inconclusive`.
  std::string verdict() const {
    std::string text = report.at("outcome");
    if (!report.at("first").is_null())
      text += ' ' + report.at("first").dump();
    return report.at("first") == report.at("last") ? text : text + '-' + report.at("last").dump();
  }

  std::vector<std::string> statuses() const {
    std::vector<std::string> all;
    for (const auto &stage : report.at("stages"))
      all.push_back(stage.at("status"));
    return all;
  }

  /// `1 unseen-input`, `3-5 cannot-run`.
  std::vector<std::string> unchecked() const {
    std::vector<std::string> all;
    for (const auto &range : report.at("unchecked"))
      all.push_back(range.at("first").dump() +
                    (range.at("first") == range.at("last") ? "" : '-' + range.at("last").dump()) +
                    ' ' + range.at("kind").get<std::string>());
    return all;
  }

  std::string summary() const { return report.at("summary"); }
  std::vector<std::string> notes() const { return report.at("notes"); }
};

} // namespace irscope::test
