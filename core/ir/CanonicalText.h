#pragma once

#include "core/ir/Atom.h"
#include "core/ir/Outline.h"

#include <functional>
#include <memory>

namespace irscope {

class IrLanguage;

/// A line that takes part in the comparison.
struct CodeLine {
  /// From 0, among all lines of the text.
  size_t number = 0;
  std::span<const Atom> atoms;
  /// Equal for lines that differ only in names and locations.
  uint64_t shape = 0;
  /// The shape, and in turn those of the lines that define its operands.
  uint64_t origin = 0;
  /// The shapes of the lines that use what it defines.
  uint64_t users = 0;
  /// The shape of the line that opens its region.
  uint64_t parent = 0;
  /// The function or other symbol that it stands in.
  uint64_t scope = 0;
  /// The operation that it is part of, without its dialect where it defines a symbol; or `^` for a
  /// block's label.
  std::string_view operation;
};

/// One text, prepared for a diff. In a structural one, alias definitions, comments and blank lines
/// are no code lines. The text must outlive it.
class CanonicalText {
public:
  using CodeIn = std::function<std::string_view(std::string_view line)>;

  /// Every line is a code line, and its shape is the bytes that `codeIn` gives of it.
  static std::unique_ptr<CanonicalText> ofLines(std::string_view text, const IrLanguage &language,
                                                const CodeIn &codeIn = std::identity());

  CanonicalText(std::string_view text, Outline outline);
  CanonicalText(const CanonicalText &) = delete;
  CanonicalText &operator=(const CanonicalText &) = delete;
  virtual ~CanonicalText() = default;

  const std::vector<std::string_view> &lines() const { return lines_; }
  const std::vector<CodeLine> &code() const { return code_; }
  const Outline &outline() const { return outline_; }
  /// The value of the alias that `token` names; empty where it names none.
  virtual std::span<const Token> aliasValue(const Token & /*token*/) const { return {}; }

  /// The number, from 0, of the line that holds `part` of the text.
  size_t lineOf(std::string_view part) const;

protected:
  /// Makes the code lines, of `atoms` and of the tokens in `verbatim` as they are.
  void groupByLine(std::vector<Atom> atoms, TokenRange verbatim = {});
  /// For a language to fill in each one's operation, parent and scope.
  std::span<CodeLine> codeLines() { return code_; }
  size_t codeLineOf(size_t token) const { return codeLineOf_[token]; }
  /// Works out each line's origin and users, once it has its scope.
  void traceValues();

private:
  void addPlainAtoms(TokenRange range);

  std::vector<std::string_view> lines_;
  Outline outline_;
  std::vector<Atom> atoms_;
  std::vector<CodeLine> code_;
  /// For each token, its place in `code_`.
  std::vector<uint32_t> codeLineOf_;
};

} // namespace irscope
