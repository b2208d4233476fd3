#include "app/irscope/StatusLine.h"

#include "core/support/Text.h"

#include <iostream>

#include <sys/ioctl.h>
#include <unistd.h>

namespace irscope {

StatusLine::~StatusLine() {
  if (isShown_)
    std::cerr << "\r\x1b[K";
}

void StatusLine::show(std::string_view text) {
  winsize size{};
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0)
    return;
  const size_t columns = size.ws_col > 0 ? size.ws_col : 80;
  std::cerr << '\r' + printable(text.substr(0, text.find('\n'))).substr(0, columns - 1) + "\x1b[K";
  isShown_ = true;
}

} // namespace irscope
