#pragma once

#include "tests/replay/bisect/SmallLogs.h"

#include <regex>

namespace irscope::test {

/// LLVM leaves a blank line before each further block, and after each function.
inline std::string asPrinted(const std::string &llvm) {
  return std::regex_replace(llvm, std::regex("([^{]\n)(\\w+:\n|declare |define )"), "$1\n$2");
}

/// Bisects logs that show their input, so that stage N is the Nth text after the first.
class Searching : public Bisect {
protected:
  Answer ofMlir(const std::vector<std::string> &texts, std::vector<std::string> options = {}) {
    std::string log = dump("Before", "pass1", texts[0]);
    for (size_t i = 1; i < texts.size(); ++i)
      log += dump("After", fmt::format("pass{}", i), texts[i]);
    return ofLog(log, std::move(options));
  }

  Answer ofLlvm(const std::vector<std::string> &texts, std::vector<std::string> options = {}) {
    std::string log;
    for (size_t i = 0; i < texts.size(); ++i)
      log += fmt::format("; *** IR Dump {} Pass{} on [module] ***\n; ModuleID = 'm'\n"
                         "source_filename = \"m\"\n\n{}\n",
                         i == 0 ? "Before" : "After", std::max<size_t>(i, 1), asPrinted(texts[i]));
    return ofLog(log, std::move(options));
  }

  /// What `replay --json` gives for the last log, with the culprit's arguments.
  nlohmann::json replayed(const Answer &answer, const std::vector<std::string> &words) const {
    std::vector<std::string> command{"replay", (folder.path() / "test.log").string(), "--json",
                                     "--device=cpu"};
    command.insert(command.end(), words.begin(), words.end());
    for (const std::string &word : argumentsOf(answer))
      command.push_back(word);
    return nlohmann::json::parse(runIrscope(command).out);
  }

  static std::vector<std::string> argumentsOf(const Answer &answer) {
    return answer.report.at("culprit").at("arguments");
  }
};

/// The text with the first `from` replaced.
inline std::string with(std::string text, const std::string &from, const std::string &to) {
  return text.replace(text.find(from), from.size(), to);
}

} // namespace irscope::test
