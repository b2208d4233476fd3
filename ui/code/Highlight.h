#pragma once

#include "ui/code/Document.h"
#include "ui/common/Theme.h"

namespace irscope::ui {

struct Span {
  ByteRange bytes;
  /// Null for ordinary text.
  QColor Colors::*color = nullptr;
};

/// The colours of `part` of a line, as spans that cover it in order. A line must be lexed from its
/// start, so a part that lies very far along one is left as ordinary text.
std::vector<Span> highlight(std::string_view line, ByteRange part, Language language);

} // namespace irscope::ui
