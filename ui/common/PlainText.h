#pragma once

#include <QString>

#include <string_view>

class QLabel;

// Qt guesses whether a string is HTML. Text from a log reaches a widget only by way of this file.

namespace irscope::ui {

/// UTF-8 from a log, cut to `maxBytes`. A tab becomes a space; other controls but the line end, and
/// characters that are invisible or reorder text, become U+FFFD.
QString displayText(std::string_view text, size_t maxBytes = 400);

/// A verdict's reason, or another clause, as a sentence.
QString sentence(std::string_view clause);

/// A label that never reads markup.
QLabel *plainLabel(const QString &text = {});

/// A plain label that wraps, can be copied from, and never widens its window.
QLabel *paragraphLabel(const QString &text = {});

/// A tooltip that shows `text` as it is.
QString plainToolTip(const QString &text);

/// `1 stage`, `1,024 stages`.
QString counted(size_t count, const char *singular, const char *plural);

} // namespace irscope::ui
