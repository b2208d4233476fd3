#include "parser/source/TextFilter.h"

#include <re2/re2.h>

#include <cstring>
#include <utility>

namespace irscope {
namespace {

constexpr size_t none = std::string_view::npos;
constexpr size_t maxLineBytes = 1 << 20;
constexpr size_t maxHeldBytes = 16 << 20;
constexpr size_t sampleBytes = 512 << 10;
constexpr size_t maxWordsBytes = 64;

} // namespace

std::string_view WholeLines::apply(std::string_view text, bool atEnd) {
  held_.erase(0, given_);
  // What is held has no line end, so a long line is searched only once.
  const void *end = text.empty() ? nullptr : memrchr(text.data(), '\n', text.size());
  given_ = end == nullptr ? 0 : held_.size() + (static_cast<const char *>(end) - text.data()) + 1;
  held_ += text;
  if (atEnd || held_.size() - given_ > maxLineBytes)
    given_ = held_.size();
  return std::string_view(held_).substr(0, given_);
}

std::string_view ChosenFilter::apply(std::string_view text, bool atEnd) {
  if (!choose_) {
    std::string().swap(given_);
    return filter_ ? filter_->apply(text, atEnd) : text;
  }
  held_ += text;
  const size_t header = findHeaderWords(held_, searched_);
  searched_ = header != none ? header : held_.size() - std::min(held_.size(), maxWordsBytes);
  if (!atEnd && held_.size() < (header == none ? maxHeldBytes : header + sampleBytes))
    return {};
  given_.swap(held_);
  held_.clear();
  searched_ = 0;
  if (header != none)
    filter_ = std::exchange(choose_, {})(given_);
  return filter_ ? filter_->apply(given_, atEnd) : given_;
}

bool anyLineStartsWith(std::string_view lines, char first) {
  // The loop is written to vectorize.
  uint8_t found = lines.starts_with(first) ? 1 : 0;
  for (size_t i = 1; i < lines.size(); ++i)
    found |= uint8_t{lines[i] == first} & uint8_t{lines[i - 1] == '\n'};
  return found != 0;
}

size_t findHeaderWords(std::string_view text, size_t from) {
  static const RE2 words(R"(IR(?: |\x{a0}|&#?\w+;)Dump(?: |\x{a0}|&#?\w+;|\n))");
  re2::StringPiece found;
  return words.Match(text, from, text.size(), RE2::UNANCHORED, &found, 1)
             ? static_cast<size_t>(found.data() - text.data())
             : none;
}

} // namespace irscope
