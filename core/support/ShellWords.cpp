#include "core/support/ShellWords.h"

#include <algorithm>
#include <wordexp.h>

namespace irscope {

Result<std::vector<std::string>> splitCommand(std::string_view option, const std::string &command) {
  std::vector<std::string> words;
  if (wordexp_t expanded{}; wordexp(command.c_str(), &expanded, WRDE_NOCMD) == 0) {
    words.assign(expanded.we_wordv, expanded.we_wordv + expanded.we_wordc);
    wordfree(&expanded);
  }
  if (words.empty() && !command.empty())
    return fail(ErrorKind::BadInput,
                "{} {}: expected a program and its arguments; for a pipe or the like, use "
                "sh -c '...'",
                option, command);
  return words;
}

std::string shellQuoted(std::string_view word) {
  if (!word.empty() && std::ranges::all_of(word, [](unsigned char c) {
        return std::isalnum(c) != 0 ||
               std::string_view("_-+=.,:/@").find(static_cast<char>(c)) != std::string_view::npos;
      }))
    return std::string(word);
  std::string quoted = "'";
  for (const char c : word)
    quoted += c == '\'' ? "'\\''" : std::string(1, c);
  return quoted + '\'';
}

std::string commandLineOf(const std::vector<std::string> &words) {
  std::string text;
  for (const std::string &word : words)
    text += (text.empty() ? "" : " ") + shellQuoted(word);
  return text;
}

} // namespace irscope
