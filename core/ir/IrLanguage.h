#pragma once

#include "core/ir/CanonicalText.h"
#include "core/ir/DumpBody.h"
#include "core/ir/Elements.h"
#include "core/ir/Language.h"
#include "core/support/Result.h"

#include <functional>
#include <map>
#include <optional>

namespace irscope {

struct FlowGraph;
struct TextLocations;

/// What a language's dumps show of a program. It picks the code that splits them into units, infers
/// their verdicts and puts the whole program together again.
enum class DumpScope {
  NestedOperation, ///< An operation of any dialect, at any depth of the program.
  Function,        ///< A flat module, some of its functions, or a loop of one.
  WholeProgram,
};

/// How to talk about the pass manager that prints a language's dumps, and how it prints them.
struct PassManager {
  std::string_view printBefore;
  std::string_view printAfter;
  /// What stops several compilers from writing to one log, and what makes a dump smaller.
  std::string_view oneWriter;
  std::string_view smallerDumps;
  /// The program that runs a pipeline on a file.
  std::string_view optTool;
  /// No other thread's dump can come into the middle of one.
  bool printsUnderLock = false;
  bool endsDumpsInBlankLine = false;
};

/// A module, function, global or the like, where a text defines it.
struct SymbolEntry {
  /// From 1.
  int line = 0;
  /// How many entries enclose it.
  int depth = 0;
  std::string operation;
  /// Empty for a module with no name.
  std::string symbol;
};

struct SyntaxProblem {
  /// From 1.
  int64_t line = 0;
  std::string message;
};

/// A token that names a value or a block.
struct LocalMention {
  size_t token = 0;
  bool defines = false;
};

enum class WordRole { Other, Operation, Type, Symbol, Value };

struct LanguageTraits {
  Language id = Language::Plain;
  /// As a sentence names it: `LLVM IR`.
  std::string_view title;
  /// Without the dot.
  std::string_view fileExtension = "txt";
  std::string_view commentStart;
  std::string_view moduleOperation;
  /// That of the module which holds its functions. Machine IR has none of its own.
  Language moduleLanguage = id;
  DumpScope scope = DumpScope::WholeProgram;
  PassManager passManager;
  /// Its `optTool` reads a dump back.
  bool hasOptTool = false;
  bool isRunnable = false;

  bool nestsOperations() const { return scope == DumpScope::NestedOperation; }
};

/// All that generic code may know of a language. It is told from text alone, of any version and
/// however damaged, and never by a compiler's parser. Any thread may use it. Tokens and views point
/// into the text given. The defaults suit a language with one instruction a line.
class IrLanguage : public LanguageTraits {
public:
  using OperationCounts = std::map<std::string, int>;

  explicit IrLanguage(const LanguageTraits &traits) : LanguageTraits(traits) {}
  virtual ~IrLanguage() = default;

  // Reading

  /// Whether a file that starts so is in this language.
  virtual bool recognizes(std::string_view start) const = 0;
  /// Finds the end of a dump whose header names so many units. With `isTyped`, a person laid the
  /// text out. Null for a language that no header names.
  virtual std::unique_ptr<DumpBody> startDump(size_t units, bool isTyped) const;
  /// The first few signs that a file is not whole.
  virtual std::vector<SyntaxProblem> findProblems(std::string_view text) const;

  // Tokens

  /// Passes each token to `take`, for as long as that gives true.
  virtual void scan(std::string_view text,
                    const std::function<bool(const Token &)> &take) const = 0;
  /// With the elements of each long list of constants joined.
  virtual void lex(std::string_view text, Comments comments, std::vector<Token> &tokens) const = 0;
  std::vector<Token> lex(std::string_view text) const;
  /// `last` is the token before `word`, and `previous` the character before it.
  virtual WordRole roleOf(const Token &word, const Token &last, char previous) const;
  /// Whether a token stands for a definition outside all functions, such as `#map` or `!3`.
  virtual bool isAlias(const Token &token, const Token &next) const;

  // Structure

  virtual Result<Outline> outline(std::string_view text) const;
  /// In the order of the text.
  virtual Result<std::vector<SymbolEntry>> listSymbols(std::string_view text) const;
  virtual Result<OperationCounts> countOperations(std::string_view text) const;
  /// What counts of operations are grouped by.
  virtual std::string_view dialectOf(std::string_view operation) const;
  /// The tokens that mean the same value or block as the one at `token`.
  virtual std::vector<LocalMention> findLocalMentions(const Outline &outline, size_t token) const;
  /// Whether a line opens a body that uses no value from outside itself, and whether a later line
  /// is still in the body that opened at `indent`. A diff skips the bodies that both sides share.
  virtual bool opensFunction(std::string_view line) const;
  virtual bool continuesFunction(std::string_view line, size_t indent) const;
  /// As far as the text itself defines them; `locationsIn` also looks in other dumps.
  virtual Result<TextLocations> findLocations(std::string_view text) const;
  /// One for each function with a body, in the order of the text. Fails with Unsupported for a
  /// language whose branches it cannot read.
  virtual Result<std::vector<FlowGraph>> findControlFlow(std::string_view text) const;

  // Comparing

  /// For a structural diff. `text` must outlive the result.
  virtual Result<std::unique_ptr<CanonicalText>> canonicalize(std::string_view text) const;
  /// Makes two texts break their lines alike, and keeps the numbers of the lines.
  virtual void alignLineBreaks(std::string &before, std::string &after) const;
  /// Whether two texts hold the same code, whatever their names, locations and numbering. Nothing
  /// where it cannot tell, as when only one is in MLIR's generic form.
  Result<std::optional<bool>> isSameCode(std::string_view a, std::string_view b) const;
  /// A hash of a line that forgets the names of values and blocks.
  virtual uint64_t shapeOfLine(std::string_view line) const;
  /// A hash of a definition that forgets all that a compiler numbers, its own symbol included.
  virtual uint64_t shapeOfDefinition(std::string_view text) const;

protected:
  /// The two differ in their bytes, and neither is empty.
  virtual Result<std::optional<bool>> compareCode(std::string_view a, std::string_view b) const;
  /// What the defaults above go by. Each is empty, or none, for a line that has none.
  virtual std::string_view opcodeIn(std::string_view line) const;
  virtual std::optional<SymbolEntry> symbolIn(std::string_view line) const;
  /// The part of a line that holds code.
  virtual std::string_view codeIn(std::string_view line) const;

  /// Whether `holds` is true of the first line of code, or of a comment above it, trimmed.
  static bool someLeadingLine(std::string_view text, bool (*holds)(std::string_view line));
};

/// A language with the tokens of `Lexer`.
template <typename Lexer> class LexedBy : public IrLanguage {
public:
  using IrLanguage::IrLanguage;
  using IrLanguage::lex;

  void scan(std::string_view text, const std::function<bool(const Token &)> &take) const override {
    Lexer lexer(text);
    for (Token token = lexer.next(); token.kind != TokenKind::End && take(token);)
      token = lexer.next();
  }
  void lex(std::string_view text, Comments comments, std::vector<Token> &tokens) const override {
    appendTokens<Lexer>(text, comments, tokens);
  }
};

const IrLanguage &irLanguage(Language language);

/// The language of a file that starts so; none where it is no IR.
std::optional<Language> recognizeLanguage(std::string_view start);

} // namespace irscope
