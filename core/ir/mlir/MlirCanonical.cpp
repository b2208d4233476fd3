#include "core/ir/mlir/MlirCanonical.h"

#include "core/ir/Elements.h"
#include "core/support/Hash.h"
#include "core/support/Reserve.h"

#include <algorithm>
#include <charconv>

namespace irscope {
namespace {

constexpr size_t maxAliasDepth = 1000;
/// Aliases may expand a text to this many atoms a token, plus the allowance.
constexpr size_t maxExpansionFactor = 64;
constexpr size_t expansionAllowance = 1 << 20;

/// A hash that can be joined to another, so that a location costs the same through any alias.
struct SequenceHash {
  uint64_t value = 0;
  uint64_t scale = 1;

  void append(SequenceHash tail) {
    value = value * tail.scale + tail.value;
    scale *= tail.scale;
  }
  void append(std::string_view text) { append({hashText(text), 0x9E3779B97F4A7C15}); }
};

/// Joined elements hash as the tokens that they stand for, since aliases may stand for those.
SequenceHash hashTokensIn(const Token &token) {
  SequenceHash hash;
  if (token.kind != TokenKind::Elements) {
    hash.append(token.text);
    return hash;
  }
  MlirLexer lexer(token.text);
  for (Token part = lexer.next(); part.kind != TokenKind::End; part = lexer.next())
    hash.append(part.text);
  return hash;
}

bool startsLocation(std::span<const Token> tokens, size_t i) {
  return tokens[i].is("loc") && i + 1 < tokens.size() && tokens[i + 1].is("(");
}

bool isPrefix(std::span<const Token> tokens, size_t i) {
  return (tokens[i].kind == TokenKind::Attribute || tokens[i].kind == TokenKind::Type) &&
         i + 1 < tokens.size() && tokens[i + 1].is("<");
}

bool isDistinctNumber(std::span<const Token> tokens, size_t i) {
  return tokens[i].kind == TokenKind::Number && i >= 2 && tokens[i - 2].is("distinct");
}

/// The bracket that closes the one at `open`, or the last token.
size_t closingBracket(std::span<const Token> tokens, size_t open) {
  int depth = 0;
  for (size_t i = open; i < tokens.size(); ++i) {
    depth += tokens[i].nesting();
    if (depth == 0)
      return i;
  }
  return tokens.size() - 1;
}

std::string_view spanning(const Token &first, const Token &last) {
  return {first.text.data(), last.text.data() + last.text.size()};
}

class Canonicalizer {
public:
  Canonicalizer(const Outline &outline, const Definitions &definitions)
      : outline_(outline), definitions_(definitions), names_(resolveNames(outline)),
        maxAtoms_(outline.tokens.size() * maxExpansionFactor + expansionAllowance) {}

  Result<std::vector<Atom>> run() && {
    reserveAtOnce(atoms_, outline_.tokens.size() * 2);
    for (const Operation &op : outline_.operations)
      for (size_t i = op.tokens.begin; i < op.tokens.end; ++i) {
        origin_ = i;
        i = TRY(add(outline_.tokens, i, 0));
      }
    return std::move(atoms_);
  }

private:
  static Result<void> checkDepth(size_t aliasDepth) {
    if (aliasDepth > maxAliasDepth)
      return fail(ErrorKind::BadInput, "aliases are circular or nested more than {} deep",
                  maxAliasDepth);
    return {};
  }

  /// Adds the atoms of `tokens[i]`, and gives the last token that they cover.
  Result<size_t> add(std::span<const Token> tokens, size_t i, size_t aliasDepth) {
    const Token &token = tokens[i];
    Atom atom{.text = token.text, .token = origin_, .fromAlias = aliasDepth > 0};
    atom.spaceBefore = i > 0 && tokens[i - 1].text.end() != token.text.begin();
    if (startsLocation(tokens, i)) {
      const size_t close = closingBracket(tokens, i + 1);
      atom.kind = AtomKind::Location;
      atom.text = spanning(token, tokens[close]);
      atom.hash = TRY(hashLocation(tokens.subspan(i, close + 1 - i), aliasDepth)).value;
      i = close;
    } else if (isPrefix(tokens, i)) {
      atom.text = spanning(token, tokens[++i]);
      atom.hash = hashText("<");
    } else if (const auto value = definitions_.alias(token); !value.empty()) {
      TRY(expand(value, aliasDepth + 1, atom.spaceBefore));
      return i;
    } else if (aliasDepth == 0 && names_[i] != noDefinition) {
      atom.identity = names_[i];
      atom.kind = names_[i] == i ? AtomKind::Definition : AtomKind::Use;
      atom.hash = mixHash(token.text[0], static_cast<uint64_t>(atom.kind));
    } else if (isDistinctNumber(tokens, i)) {
      atom.kind = AtomKind::Distinct;
      std::from_chars(token.text.begin(), token.text.end(), atom.identity);
    } else if (token.kind == TokenKind::Elements) {
      atom.hash = hashElements(token.text, MlirLexer::lists);
    } else {
      // The parent decides whether `builtin.` is printed, and a dump may not show the parent.
      const bool builtin = token.kind == TokenKind::Word && token.text.starts_with("builtin.");
      atom.hash = hashText(token.text.substr(builtin ? token.text.find('.') + 1 : 0));
    }
    atoms_.push_back(atom);
    return i;
  }

  Result<void> expand(std::span<const Token> value, size_t aliasDepth, bool spaceBefore) {
    TRY(checkDepth(aliasDepth));
    if (atoms_.size() > maxAtoms_)
      return fail(ErrorKind::BadInput, "aliases expand the IR more than {} times",
                  maxExpansionFactor);
    const size_t first = atoms_.size();
    for (size_t i = 0; i < value.size(); ++i)
      i = TRY(add(value, i, aliasDepth));
    atoms_[first].opensAlias = true;
    atoms_[first].spaceBefore = spaceBefore;
    return {};
  }

  /// Hashes a location, or an attribute within one.
  Result<SequenceHash> hashLocation(std::span<const Token> tokens, size_t aliasDepth) {
    TRY(checkDepth(aliasDepth));
    // A location within another is printed without its wrapper.
    if (tokens.size() >= 3 && startsLocation(tokens, 0))
      tokens = tokens.subspan(2, tokens.size() - 3);
    SequenceHash hash;
    for (size_t i = 0; i < tokens.size(); ++i) {
      if (isPrefix(tokens, i) || isDistinctNumber(tokens, i))
        continue;
      const std::span<const Token> value = definitions_.alias(tokens[i]);
      if (value.empty()) {
        hash.append(hashTokensIn(tokens[i]));
        continue;
      }
      if (!locationHashes_.contains(value.data()))
        locationHashes_.emplace(value.data(), TRY(hashLocation(value, aliasDepth + 1)));
      hash.append(locationHashes_.at(value.data()));
    }
    return hash;
  }

  const Outline &outline_;
  const Definitions &definitions_;
  const std::vector<uint32_t> names_;
  const size_t maxAtoms_;
  std::unordered_map<const Token *, SequenceHash> locationHashes_;
  std::vector<Atom> atoms_;
  uint32_t origin_ = 0;
};

/// Takes the locations out, and gives a hash of them and their places.
uint64_t removeLocations(std::vector<Atom> &atoms) {
  const auto isLocation = [](const Atom &atom) { return atom.kind == AtomKind::Location; };
  uint64_t hash = 0;
  for (size_t i = 0; i < atoms.size(); ++i)
    if (isLocation(atoms[i]))
      hash = mixHash(mixHash(hash, i), atoms[i].hash);
  std::erase_if(atoms, isLocation);
  return hash;
}

} // namespace

Result<std::vector<Atom>> canonicalAtoms(const Outline &outline, const Definitions &definitions) {
  return Canonicalizer(outline, definitions).run();
}

bool sameSpelling(const Atom &a, const Atom &b) {
  if (a.hash != b.hash || a.kind != b.kind ||
      (a.meaning != b.meaning && a.meaning != 0 && b.meaning != 0))
    return false;
  if (a.kind != AtomKind::Plain || !a.text.ends_with('<'))
    return true;
  return a.text == b.text || (a.text == "<" && b.opensAlias) || (b.text == "<" && a.opensAlias);
}

Result<Equivalence> compareOperations(std::string_view before, const Definitions &beforeDefinitions,
                                      std::string_view after, const Definitions &afterDefinitions) {
  std::vector<Atom> a = TRY(canonicalAtoms(TRY(outlineMlir(before)), beforeDefinitions));
  std::vector<Atom> b = TRY(canonicalAtoms(TRY(outlineMlir(after)), afterDefinitions));
  const bool sameLocations = removeLocations(a) == removeLocations(b);
  Numbering numbersA;
  Numbering numbersB;
  const bool same = std::ranges::equal(a, b, [&](const Atom &x, const Atom &y) {
    return sameSpelling(x, y) && (x.identity == noDefinition || numbersA.of(x) == numbersB.of(y));
  });
  if (!same)
    return Equivalence::Different;
  return sameLocations ? Equivalence::Same : Equivalence::LocationsDiffer;
}

} // namespace irscope
