#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace irscope {

/// One step from a saved log to the clean one.
class TextFilter {
public:
  virtual ~TextFilter() = default;

  /// Takes the next text and gives what is ready, which lasts until the next call.
  virtual std::string_view apply(std::string_view text, bool atEnd) = 0;
};

/// Gives whole lines, but for a very long one, which comes in parts.
class WholeLines : public TextFilter {
public:
  std::string_view apply(std::string_view text, bool atEnd) override;

private:
  std::string held_;
  size_t given_ = 0;
};

/// Holds text back until the first dumps show which filter it needs, if any.
class ChosenFilter : public TextFilter {
public:
  /// The sample runs from the start of the text to well past the first header's words.
  using Choice = std::function<std::unique_ptr<TextFilter>(std::string_view sample)>;

  explicit ChosenFilter(Choice choose) : choose_(std::move(choose)) {}

  std::string_view apply(std::string_view text, bool atEnd) override;

private:
  /// Empty once it has chosen.
  Choice choose_;
  std::unique_ptr<TextFilter> filter_;
  std::string held_;
  std::string given_;
  /// No header starts before this in the held text.
  size_t searched_ = 0;
};

/// Whether any line starts with this byte. It lets a filter pass over clean text at little cost.
bool anyLineStartsWith(std::string_view lines, char first);

/// Where the words that start a header first stand, whichever spaces part them; or npos.
size_t findHeaderWords(std::string_view text, size_t from = 0);

} // namespace irscope
