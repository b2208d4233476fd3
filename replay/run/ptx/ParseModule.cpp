#include "replay/bundle/PtxLines.h"
#include "replay/run/ptx/ParseOperand.h"
#include "replay/run/ptx/ParseVariable.h"

#include <algorithm>
#include <charconv>
#include <limits>
#include <unordered_map>

namespace irscope::ptx {
namespace {

class ModuleParser {
public:
  ModuleParser(std::string_view text, Bodies bodies) : tokens_(text), bodies_(bodies) {
    if (bodies == Bodies::Parse)
      stageLines_ = stageLinesOf(text);
  }

  Result<Module> parse() {
    if (!tokens_.takeDirective("version"))
      tokens_.unexpected("`.version`, with which PTX starts,");
    tokens_.expect(Token::Kind::Number, "a version");
    while (!tokens_.atEnd())
      parseTopLevel();
    if (module_.target.empty())
      tokens_.unexpected("`.target`");
    const std::string_view number = module_.target.substr(module_.target.find('_') + 1);
    std::from_chars(number.data(), number.data() + number.size(), module_.architecture);
    if (tokens_.error())
      return tl::unexpected(*tokens_.error());
    return std::move(module_);
  }

private:
  void parseTopLevel() {
    if (tokens_.takeDirective("target")) {
      do {
        const std::string_view word = tokens_.expect(Token::Kind::Identifier, "a target");
        if (word.starts_with("sm_") || word.starts_with("compute_"))
          module_.target = word;
      } while (tokens_.take(','));
    } else if (tokens_.takeDirective("address_size")) {
      module_.addressBits = parseCount(tokens_);
    } else if (tokens_.takeDirective("alias")) {
      Alias &alias = module_.aliases.emplace_back();
      alias.name = tokens_.expect(Token::Kind::Identifier, "a name");
      tokens_.expect(',');
      alias.function = tokens_.expect(Token::Kind::Identifier, "a function");
      tokens_.expect(';');
    } else if (!skipAnnotation()) {
      parseDeclaration();
    }
  }

  /// Debug information and hints change nothing that a program computes.
  bool skipAnnotation() {
    const uint32_t line = tokens_.peek().line;
    if (tokens_.takeDirective("loc") || tokens_.takeDirective("file")) {
      tokens_.skipLine(line);
    } else if (tokens_.takeDirective("section")) {
      tokens_.next();
      tokens_.skipBrackets('{', '}');
    } else if (tokens_.takeDirective("pragma") || tokens_.takeDirective("callprototype") ||
               tokens_.takeDirective("calltargets")) {
      while (!tokens_.atEnd() && !tokens_.at(';'))
        tokens_.next();
      tokens_.expect(';');
    } else {
      return false;
    }
    return true;
  }

  void parseDeclaration() {
    const bool external = tokens_.takeDirective("extern");
    for (const std::string_view linkage : {"visible", "weak", "common"})
      tokens_.takeDirective(linkage);

    if (tokens_.takeDirective("entry"))
      return add(parseFunction(true));
    if (tokens_.takeDirective("func"))
      return add(parseFunction(false));
    if (!atVariable(tokens_))
      return tokens_.unexpected("a function, a variable or a directive");
    for (Variable &variable : parseVariables(tokens_)) {
      variable.external = external;
      module_.variables.push_back(std::move(variable));
    }
  }

  void add(Function function) {
    const auto [entry, isNew] = functionIndex_.emplace(function.name, module_.functions.size());
    if (isNew)
      return module_.functions.push_back(std::move(function));
    Function &earlier = module_.functions[entry->second];
    if (earlier.body && function.body)
      tokens_.reject(fmt::format("`{}` is defined twice", function.name));
    if (function.body)
      earlier = std::move(function);
  }

  Function parseFunction(bool isKernel) {
    Function function{.line = tokens_.peek().line, .isKernel = isKernel};
    if (tokens_.takeDirective("attribute"))
      tokens_.skipBrackets('(', ')');
    if (!isKernel && tokens_.at('('))
      function.results = parseParameters(tokens_);
    function.name = tokens_.expect(Token::Kind::Identifier, "the name of a function");
    if (tokens_.at('('))
      function.parameters = parseParameters(tokens_);

    while (tokens_.at(Token::Kind::Directive)) {
      if (skipAnnotation())
        continue;
      const std::string_view word = tokens_.next().text;
      const std::array<uint32_t, 3> sizes = parseSizes();
      if (word == "reqntid")
        function.requiredBlock = sizes;
      else if (word == "maxntid")
        function.maximumBlock = sizes;
      else if (word == "reqnctapercluster")
        function.requiredCluster = sizes;
      else if (word == "blocksareclusters")
        function.blocksAreClusters = true;
    }

    if (tokens_.take(';'))
      return function;
    function.body.emplace();
    if (bodies_ == Bodies::Parse)
      function.body = parseScope(0);
    else
      tokens_.skipBrackets('{', '}');
    return function;
  }

  std::array<uint32_t, 3> parseSizes() {
    std::array<uint32_t, 3> sizes{1, 1, 1};
    for (uint32_t &size : sizes) {
      if (!tokens_.at(Token::Kind::Number))
        break;
      size = std::min<uint64_t>(parseCount(tokens_), std::numeric_limits<uint32_t>::max());
      tokens_.take(',');
    }
    return sizes;
  }

  Scope parseScope(unsigned depth) {
    Scope scope;
    if (depth > nestingLimit)
      tokens_.reject("scopes are nested too deeply");
    tokens_.expect('{');
    while (!tokens_.atEnd() && !tokens_.at('}')) {
      if (tokens_.at('{')) {
        scope.items.emplace_back(parseScope(depth + 1));
      } else if (atVariable(tokens_)) {
        for (Variable &variable : parseVariables(tokens_))
          scope.items.emplace_back(std::move(variable));
      } else if (!tokens_.take(';') && !skipAnnotation()) {
        parseLabelOrStatement(scope);
      }
    }
    tokens_.expect('}');
    return scope;
  }

  void parseLabelOrStatement(Scope &scope) {
    const Token first = tokens_.peek();
    Statement statement{.line = first.line};
    if (first.line <= stageLines_.size())
      statement.stageLine = stageLines_[first.line - 1];
    if (tokens_.take('@')) {
      statement.guard = Operand{.kind = Operand::Kind::Name, .negated = tokens_.take('!')};
      statement.guard->name = tokens_.expect(Token::Kind::Identifier, "a predicate");
    }
    statement.opcode = tokens_.expect(Token::Kind::Identifier, "an instruction");
    if (!statement.guard && tokens_.take(':')) {
      Label label{.name = statement.opcode};
      if (tokens_.takeDirective("branchtargets")) {
        label.targets = parseOperands();
        tokens_.expect(';');
      }
      scope.items.emplace_back(std::move(label));
      return;
    }

    while (tokens_.at(Token::Kind::Directive))
      statement.modifiers.push_back(tokens_.next().text);
    if (!tokens_.at(';'))
      statement.operands = parseOperands();
    if (tokens_.at(';'))
      statement.text = {first.text.data(), tokens_.peek().text.data()};
    tokens_.expect(';');
    scope.items.emplace_back(std::move(statement));
  }

  std::vector<Operand> parseOperands() {
    std::vector<Operand> operands;
    do
      operands.push_back(parseOperand(tokens_));
    while (tokens_.take(','));
    return operands;
  }

  TokenStream tokens_;
  Bodies bodies_;
  std::vector<uint32_t> stageLines_;
  Module module_;
  std::unordered_map<std::string_view, size_t> functionIndex_;
};

} // namespace

Result<Module> parseModule(std::string_view text, Bodies bodies) {
  return ModuleParser(text, bodies).parse();
}

} // namespace irscope::ptx
