#include "core/support/ShellWords.h"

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

} // namespace irscope
