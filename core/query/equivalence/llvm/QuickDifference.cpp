#include "core/query/equivalence/llvm/QuickDifference.h"

#include "core/ir/llvm/LlvmLexer.h"
#include "core/support/FlatMap.h"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <optional>

namespace irscope {
namespace {

constexpr size_t none = std::string_view::npos;

/// Leaves out all that the code's hash does, and the commas, which go with a location.
Token nextPlain(LlvmLexer &lexer) {
  while (true) {
    const Token token = lexer.next();
    if (token.kind == TokenKind::Value || token.kind == TokenKind::Block)
      return {TokenKind::Value, false, "%"};
    if (token.kind != TokenKind::Comment && !isNumbered(token) && !token.is(",") &&
        !token.is("!dbg"))
      return token;
  }
}

size_t commonLength(std::string_view a, std::string_view b) {
  constexpr size_t stride = 128;
  size_t common = 0;
  while (common + stride <= std::min(a.size(), b.size()) &&
         a.substr(common, stride) == b.substr(common, stride))
    common += stride;
  return std::ranges::mismatch(a.substr(common), b.substr(common)).in1 - a.begin();
}

/// Lexes from the line where the texts first differ, up to the first token that does.
bool differPlainly(std::string_view before, std::string_view after) {
  const size_t common = commonLength(before, after);
  const size_t lineStart = before.substr(0, common).rfind('\n') + 1;
  LlvmLexer a(before.substr(lineStart));
  LlvmLexer b(after.substr(lineStart));
  while (true) {
    const Token token = nextPlain(a);
    if (token.text != nextPlain(b).text)
      return true;
    if (token.kind == TokenKind::End)
      return false;
  }
}

/// Pairs the `#3` and `!3` of two texts, which must be the same bytes otherwise.
class Renumbering {
public:
  Renumbering(std::string_view before, std::string_view after) : before_(before), after_(after) {}

  QuickDifference run() {
    for (size_t at = nextNumber(0); at < before_.size(); at = nextNumber(beforeAt_))
      if (!takeUpTo(at + 1) || !takeNumbers(at))
        return QuickDifference::Unclear;
    if (before_.substr(beforeAt_) != after_.substr(afterAt_) ||
        (!numbersDiffer_ && !locationsDiffer_))
      return QuickDifference::Unclear;
    return numbersDiffer_ ? QuickDifference::Numbers : QuickDifference::LocationNumbers;
  }

private:
  size_t nextNumber(size_t from) {
    for (;; ++from) {
      bang_ = bang_ >= from ? bang_ : before_.find('!', from);
      hash_ = hash_ >= from ? hash_ : before_.find('#', from);
      from = std::min(bang_, hash_);
      if (from >= before_.size() - 1)
        return before_.size();
      if (before_[from + 1] >= '0' && before_[from + 1] <= '9')
        return from;
    }
  }

  bool takeUpTo(size_t end) {
    const std::string_view stretch = before_.substr(beforeAt_, end - beforeAt_);
    const bool same = after_.substr(afterAt_).starts_with(stretch);
    beforeAt_ = end;
    afterAt_ += stretch.size();
    return same;
  }

  static std::optional<uint32_t> takeNumber(std::string_view text, size_t &at) {
    uint32_t number = 0;
    const auto [end, error] = std::from_chars(text.begin() + at, text.end(), number);
    at = end - text.begin();
    const bool endsToken = at < text.size() && std::string_view(", \n)").find(text[at]) != none;
    return error == std::errc() && endsToken && number < 1U << 30 ? std::optional(number)
                                                                  : std::nullopt;
  }

  bool takeNumbers(size_t sigil) {
    const std::optional<uint32_t> from = takeNumber(before_, beforeAt_);
    const std::optional<uint32_t> to = takeNumber(after_, afterAt_);
    const std::string_view lead = before_.substr(0, sigil);
    const auto *lineEnd = static_cast<const char *>(memrchr(lead.data(), '\n', lead.size()));
    const std::string_view line(lineEnd == nullptr ? lead.begin() : lineEnd, lead.end());
    // It may stand in a string or a comment, or be spaced as no printer would.
    if (!from || !to || std::ranges::count(line, '"') % 2 != 0 || line.find(';') != none ||
        line.find("# ") != none || !line.ends_with(' ') || line.ends_with("  "))
      return false;
    const bool isLocation = line.ends_with(" !dbg ");
    (isLocation ? locationsDiffer_ : numbersDiffer_) |= from != to;
    const uint64_t kind = (before_[sigil] == '#' ? 2 : 0) + (isLocation ? 1 : 0);
    const auto pair = [&](uint64_t side, uint32_t number, uint32_t partner) {
      return partners_.try_emplace((kind * 2 + side) << 32 | number, partner).first->second ==
             partner;
    };
    return pair(0, *from, *to) && pair(1, *to, *from);
  }

  std::string_view before_;
  std::string_view after_;
  size_t beforeAt_ = 0;
  size_t afterAt_ = 0;
  size_t bang_ = before_.find('!');
  size_t hash_ = before_.find('#');
  FlatMap<uint64_t, uint32_t> partners_{64};
  bool numbersDiffer_ = false;
  bool locationsDiffer_ = false;
};

} // namespace

QuickDifference findQuickDifference(std::string_view before, std::string_view after) {
  if (before.empty())
    return QuickDifference::Unclear;
  if (const QuickDifference found = Renumbering(before, after).run();
      found != QuickDifference::Unclear)
    return found;
  return differPlainly(before, after) ? QuickDifference::Code : QuickDifference::Unclear;
}

} // namespace irscope
