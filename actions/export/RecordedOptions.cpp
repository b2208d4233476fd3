#include "actions/export/RecordedOptions.h"

#include <re2/re2.h>

#include <algorithm>
#include <set>
#include <vector>

namespace irscope {
namespace {

/// Undoes shellQuoted(). Unlike splitCommand(), it expands nothing, since a trace gave the text.
std::vector<std::string> wordsOf(std::string_view command) {
  std::vector<std::string> words(1);
  bool isQuoted = false;
  for (size_t at = 0; at < command.size(); ++at) {
    if (command[at] == '\'')
      isQuoted = !isQuoted;
    else if (command[at] == ' ' && !isQuoted)
      words.emplace_back();
    else
      words.back() +=
          command[command[at] == '\\' && !isQuoted && at + 1 < command.size() ? ++at : at];
  }
  return words;
}

void addFromPipeline(std::string_view pipeline, std::string_view pass,
                     std::set<std::string> &found) {
  std::string name;
  std::string options;
  int depth = 0;
  for (const char c : std::string(pipeline) + ',') {
    depth -= c == '}' ? 1 : 0;
    if (depth > 0) {
      options += c;
    } else if (c == '(' || c == ')' || c == ',') {
      if (name == pass)
        found.insert(options);
      name.clear();
      options.clear();
    } else if (c > ' ' && c != '{' && c != '}') {
      name += c;
    }
    depth += c == '{' ? 1 : 0;
  }
}

} // namespace

std::optional<std::string> optionsInCommand(std::string_view command, std::string_view pass) {
  std::set<std::string> found;
  bool isPipeline = false;
  for (const std::string_view word : wordsOf(command)) {
    const size_t sign = std::min(word.find('='), word.size());
    const size_t dashes = std::min(word.find_first_not_of('-'), sign);
    const std::string_view flag = dashes > 0 ? word.substr(dashes, sign - dashes) : "";
    const std::string_view value = word.substr(std::min(sign + 1, word.size()));
    const bool namesPipeline = flag == "pass-pipeline" || flag == "p";
    if (isPipeline || namesPipeline)
      addFromPipeline(isPipeline ? word : value, pass, found);
    else if (flag == pass)
      found.emplace(value);
    isPipeline = namesPipeline && sign == word.size();
  }
  return found.size() == 1 ? std::optional(*found.begin()) : std::nullopt;
}

std::vector<std::string> llvmFlagsInCommand(std::string_view command) {
  // No path can be a value.
  static const RE2 tuning(R"(--?[a-z][a-z0-9]*(-[a-zA-Z0-9]+)+(=[\w,+-]*)?)");
  static const RE2 other(
      R"(load|plugin|print|dump|output|file|remarks|debug|time-|opt-bisect|^--?passes)");
  const std::vector<std::string> words = wordsOf(command);
  const bool isOpt = RE2::FullMatch(words.front(), R"((.*/)?opt(-\d+)?)");
  std::vector<std::string> flags;
  for (size_t at = 1; at < words.size(); ++at) {
    // A number in a word of its own is the flag's value.
    const bool takesNext = words[at].find('=') == std::string::npos && at + 1 < words.size() &&
                           RE2::FullMatch(words[at + 1], R"(\d+)");
    if ((isOpt || words[at - 1] == "-mllvm") && RE2::FullMatch(words[at], tuning) &&
        !RE2::PartialMatch(words[at], other))
      flags.push_back(takesNext ? words[at] + '=' + words[at + 1] : words[at]);
  }
  return flags;
}

std::string versionSuffixInCommand(std::string_view command) {
  std::string suffix;
  RE2::FullMatch(wordsOf(command).front(), R"(.*(?:clang|clang\+\+|opt|llc)(-\d{1,3}))", &suffix);
  return suffix;
}

} // namespace irscope
