#include "app/irscope/DiffOptions.h"

#include "actions/stages/DiffAction.h"
#include "actions/text/DiffFormat.h"
#include "app/irscope/Console.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <iostream>

namespace irscope {

std::vector<Option> DiffOptions::after(std::vector<Option> options) {
  options.insert(
      options.end(),
      {
          {"-y,--side-by-side", &sideBySide_, "Print two columns"},
          {"-U,--context", &context_, "Unchanged lines around each change (default 3)"},
          {"--color", &colour_, "Default auto: on a terminal", false, {"auto", "always", "never"}},
          {"--brackets", &brackets_, "Mark changed tokens as [-old-] and {+new+}"},
          {"--full-lines", &fullLines_, "Never shorten long lines"},
          {"--width", &width_, "Columns for --side-by-side (default: the terminal's, or 160)"},
      });
  return options;
}

Result<void> DiffOptions::check() const {
  if (context_ < 0 || width_.value_or(1) < 1 || width_.value_or(1) > 100'000)
    return fail(ErrorKind::BadInput, "--context must be 0 or more, and --width 1 to 100000");
  return {};
}

void DiffOptions::print(const Diff &diff, std::string_view beforeName,
                        std::string_view afterName) const {
  if (diff.linesAdded + diff.linesRemoved == 0)
    return;
  if (diff.coarse)
    printWarning(coarseDiffWarning);
  if (!sideBySide_)
    printText(fmt::format("--- {}\n+++ {}\n", beforeName, afterName));
  std::cout << format(diff, /*isExcerpt=*/false);
}

std::string DiffOptions::format(const Diff &diff, bool isExcerpt) const {
  const bool terminal = isatty(STDOUT_FILENO) != 0;
  DiffStyle style{.context = context_};
  style.colour =
      colour_ == "always" || (colour_ == "auto" && terminal && std::getenv("NO_COLOR") == nullptr);
  const bool forPeople = terminal || sideBySide_;
  style.brackets = brackets_ || (forPeople && !style.colour);
  style.shorten = (forPeople || isExcerpt) && !fullLines_;
  if (winsize size{}; ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0)
    style.width = size.ws_col;
  style.width = width_.value_or(style.width);
  return sideBySide_ ? formatSideBySide(diff, style) : formatUnified(diff, style);
}

} // namespace irscope
