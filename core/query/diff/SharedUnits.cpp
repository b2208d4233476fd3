#include "core/query/diff/SharedUnits.h"

#include "core/support/Indent.h"
#include "core/support/Text.h"

#include <algorithm>
#include <span>
#include <unordered_map>
#include <unordered_set>

namespace irscope {
namespace {

/// A shorter body is lexed as quickly as it is set aside.
constexpr size_t fewestBodyLines = 8;

using Lines = std::span<const std::string_view>;

/// A function's text, which either side may have any number of times.
struct Spelling {
  size_t number = 0;
  bool shared = false;
};

struct Function {
  std::string_view head;
  /// Without the head and the closing brace.
  Lines body;
  Spelling *spelling = nullptr;
};

std::string_view spanning(std::string_view first, std::string_view last) {
  return {first.data(), last.data() + last.size()};
}

std::vector<Function> functionsIn(Lines lines, const IrLanguage &language) {
  std::vector<Function> functions;
  for (size_t head = 0; head < lines.size(); ++head) {
    if (!language.opensFunction(lines[head]))
      continue;
    const size_t indent = indentOf(lines[head]);
    const auto inBody = [&](std::string_view line) {
      return language.continuesFunction(line, indent);
    };
    const Lines rest = lines.subspan(head + 1);
    const Lines body(rest.begin(), std::ranges::find_if_not(rest, inBody));
    if (body.size() >= fewestBodyLines && body.size() < rest.size() &&
        rest[body.size()].substr(indentOf(rest[body.size()])).starts_with('}'))
      functions.push_back({lines[head], body});
    head += body.size();
  }
  return functions;
}

std::string standInFor(const Function &function, const IrLanguage &language) {
  std::string line(indentOf(function.head), ' ');
  line += fmt::format("  shared.body {}", function.spelling->number);
  const std::string_view body = spanning(function.body.front(), function.body.back());
  std::unordered_set<std::string_view> named;
  for (const char sigil : {'#', '!'}) {
    for (size_t at = body.find(sigil); at != std::string_view::npos;
         at = body.find(sigil, at + 1)) {
      Token name;
      language.scan(body.substr(at), [&](const Token &first) {
        name = first;
        return false;
      });
      if (language.isAlias(name, {}) && named.insert(name.text).second)
        line.append(" ").append(name.text);
    }
  }
  return line;
}

/// One side, with a line in the place of each shared body.
struct Abridged {
  struct Line {
    /// In the whole text, from 1.
    int number = 0;
    /// The one whose body it stands for, if any.
    const Function *function = nullptr;
  };

  Abridged(Lines whole, const std::vector<Function> &functions, const IrLanguage &language) {
    auto function = functions.begin();
    for (size_t index = 0; index < whole.size(); ++index) {
      lines.push_back({static_cast<int>(index) + 1});
      const bool startsBody = function != functions.end() && function->body.data() == &whole[index];
      if (startsBody && function->spelling->shared) {
        lines.back().function = &*function;
        text += standInFor(*function, language);
        index += function->body.size() - 1;
      } else {
        text += whole[index];
      }
      // Splitting takes one carriage return off a line, and must not take a second.
      text += text.ends_with('\r') ? "\r\n" : "\n";
      function += startsBody ? 1 : 0;
    }
  }

  std::string text;
  /// By their numbers in `text`; the first stands for no line.
  std::vector<Line> lines{Line()};
};

/// Stops sharing each function whose body has moved or means something else now. Says whether there
/// is none.
bool confirmShared(const std::vector<DiffRow> &rows, const Abridged &before,
                   const Abridged &after) {
  bool confirmed = true;
  for (size_t index = 0; index < rows.size(); ++index) {
    const DiffRow &row = rows[index];
    const Function *left = before.lines[row.before.number].function;
    const Function *right = after.lines[row.after.number].function;
    // The heads define the arguments, so they must be a pair too.
    if (left && right && left->spelling == right->spelling && row.kind == RowKind::Same &&
        rows[index - 1].kind == RowKind::Same && rows[index - 1].before.number != 0 &&
        rows[index - 1].after.number != 0)
      continue;
    for (const Function *function : {left, right})
      if (function)
        confirmed = function->spelling->shared = false;
  }
  return confirmed;
}

std::vector<DiffRow> restoreBodies(std::vector<DiffRow> rows, const Abridged &before,
                                   const Abridged &after) {
  size_t count = rows.size();
  for (const Abridged::Line &line : after.lines)
    count += line.function ? line.function->body.size() : 0;
  std::vector<DiffRow> restored;
  restored.reserve(count);
  for (DiffRow &row : rows) {
    const Function *function = after.lines[row.after.number].function;
    row.before.number = before.lines[row.before.number].number;
    row.after.number = after.lines[row.after.number].number;
    if (!function) {
      restored.push_back(std::move(row));
      continue;
    }
    for (const std::string_view line : function->body)
      restored.push_back({RowKind::Same,
                          {row.before.number++, std::string(line)},
                          {row.after.number++, std::string(line)}});
  }
  return restored;
}

} // namespace

std::optional<Diff> diffAroundSharedUnits(std::string_view before, std::string_view after,
                                          const IrLanguage &language, const TextComparer &compare) {
  const std::vector<std::string_view> linesBefore = splitLines(before);
  const std::vector<std::string_view> linesAfter = splitLines(after);
  std::vector<Function> functionsBefore = functionsIn(linesBefore, language);
  std::vector<Function> functionsAfter = functionsIn(linesAfter, language);

  std::unordered_map<std::string_view, Spelling> spellings;
  const auto spell = [&](Function &function) {
    const auto [found, isNew] = spellings.try_emplace(spanning(function.head, function.body.back()),
                                                      Spelling{spellings.size()});
    function.spelling = &found->second;
  };
  std::ranges::for_each(functionsBefore, spell);
  const size_t spelledBefore = spellings.size();
  for (Function &function : functionsAfter) {
    spell(function);
    function.spelling->shared = function.spelling->number < spelledBefore;
  }

  // The second try leaves out what the first could not confirm.
  for (int attempt = 0; attempt < 2; ++attempt) {
    if (std::ranges::none_of(spellings, [](const auto &one) { return one.second.shared; }))
      break;
    const Abridged left(linesBefore, functionsBefore, language);
    const Abridged right(linesAfter, functionsAfter, language);
    Result<Diff> diff = compare(left.text, right.text);
    if (!diff)
      break;
    if (confirmShared(diff->rows, left, right)) {
      diff->rows = restoreBodies(std::move(diff->rows), left, right);
      return std::move(*diff);
    }
  }
  return std::nullopt;
}

} // namespace irscope
