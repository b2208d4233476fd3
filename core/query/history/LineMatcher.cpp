#include "core/query/history/LineMatcher.h"

#include "core/support/Text.h"

#include <re2/re2.h>

#include <algorithm>

namespace irscope {

Result<LineMatcher> LineMatcher::create(const PieceStore &pieces, const Pattern &pattern,
                                        const std::stop_token &stop) {
  RE2::Options options(RE2::Quiet);
  options.set_case_sensitive(!pattern.ignoreCase);
  options.set_never_nl(true);
  LineMatcher matcher(pieces);
  matcher.expression_ = std::make_shared<RE2>(
      "(?m)" + (pattern.fixed ? RE2::QuoteMeta(pattern.text) : pattern.text), options);
  if (!matcher.expression_->ok())
    return fail(ErrorKind::BadInput, "bad pattern: {}; --fixed takes the text as it is",
                RE2(pattern.text, options).error());
  matcher.counts_.resize(pieces.count());
  TRY(pieces.scan(stop, [&](PieceId piece, std::string_view text) {
    matcher.counts_[piece] = static_cast<int>(matcher.linesIn(text).size());
  }));
  return matcher;
}

std::vector<std::string_view> LineMatcher::linesIn(std::string_view text) const {
  std::vector<std::string_view> lines;
  const re2::StringPiece whole(text.data(), text.size());
  re2::StringPiece match;
  for (size_t next = 0; next < text.size() &&
                        expression_->Match(whole, next, text.size(), RE2::UNANCHORED, &match, 1);) {
    const size_t at = match.data() - text.data();
    if (at == text.size() && text.ends_with('\n'))
      break;
    const size_t start = at == 0 ? 0 : text.rfind('\n', at - 1) + 1;
    next = std::min(text.find('\n', at), text.size()) + 1;
    lines.push_back(trim(text.substr(start, next - start)));
  }
  return lines;
}

Result<const LineMatcher::Names *> LineMatcher::matchingAliases(const Version &version) {
  const auto [prologue, epilogue] = version.margins;
  if (!version.unit->has(Unit::UsesAliases) || counts_.at(prologue) + counts_.at(epilogue) == 0)
    return nullptr;
  const auto [entry, isNew] = aliases_.try_emplace({prologue, epilogue});
  Names &names = entry->second;
  if (!isNew)
    return &names;
  const auto definitions = TRY(text_.definitions(version.margins));
  const Outline &outline = definitions->outline();
  // The printer defines an alias before any other that uses it.
  for (const AliasDefinition &alias : outline.aliases)
    if (!linesIn(outline.textOf(alias.value)).empty() ||
        std::ranges::any_of(outline.tokensOf(alias.value),
                            [&](const Token &token) { return names.contains(token.text); }))
      names.emplace(alias.name);
  return &names;
}

Result<int> LineMatcher::countIn(const Version &version) {
  if (!version.unit)
    return 0;
  if (TRY(matchingAliases(version)) == nullptr)
    return counts_.at(version.unit->head) + counts_.at(version.unit->tail);
  return static_cast<int>(TRY(linesIn(version)).size());
}

Result<std::vector<std::string>> LineMatcher::linesIn(const Version &version) {
  if (!version.unit)
    return {};
  const std::string text = TRY(text_.own(*version.unit));
  const Names *aliases = TRY(matchingAliases(version));
  const std::vector<std::string_view> direct = linesIn(text);
  if (aliases == nullptr)
    return std::vector<std::string>(direct.begin(), direct.end());
  std::vector<std::string> lines;
  for (const std::string_view line : splitLines(text))
    if (!linesIn(line).empty() || std::ranges::any_of(lexMlir(line), [&](const Token &token) {
          return aliases->contains(token.text);
        }))
      lines.emplace_back(trim(line));
  return lines;
}

} // namespace irscope
