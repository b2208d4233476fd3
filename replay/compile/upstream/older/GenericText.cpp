#include "replay/compile/upstream/older/GenericText.h"

#include "core/ir/mlir/MlirOutline.h"

#include <algorithm>
#include <set>

namespace irscope::older {
namespace {

using Tokens = std::span<const Token>;

/// The first release whose launches read a `gpu.binary`, not an attribute of the `gpu.module`.
constexpr int firstWithBinaryOperation = 18;

Result<std::span<const Operation>> contentsOf(const Outline &outline) {
  if (outline.operations.size() != 1 || outline.operations[0].regions.size() != 1)
    return fail(ErrorKind::Unsupported, "an older mlir-opt did not print one module");
  return outline.operations[0].regions[0].operations;
}

bool isDefinedFunction(const Operation &op) {
  return op.name.ends_with(".func") && !op.regions.empty() && !op.regions[0].operations.empty();
}

/// The tokens that are the operation's own, and not within its first region.
std::vector<Token> headerOf(const Outline &outline, const Operation &op) {
  const TokenRange body = op.regions[0].tokens;
  std::vector<Token> tokens;
  for (const TokenRange part : {TokenRange{op.tokens.begin, body.begin}, {body.end, op.tokens.end}})
    std::ranges::copy(outline.tokensOf(part), std::back_inserter(tokens));
  return tokens;
}

bool mentions(Tokens tokens, std::string_view text) {
  return std::ranges::count(tokens, text, &Token::text) > 0;
}

/// The first list in parentheses, with every pointer in it made opaque.
std::string opaqueList(Tokens tokens) {
  std::string list;
  int parentheses = 0;
  int pointee = 0;
  for (auto token = std::ranges::find(tokens, "(", &Token::text); token != tokens.end(); ++token) {
    if (pointee > 0 || (token->is("<") && (list.ends_with("!llvm.ptr") || list.ends_with("ptr")))) {
      pointee += token->is("<") - token->is(">");
      continue;
    }
    if (token->text.data() != token[-1].text.data() + token[-1].text.size())
      list += ' ';
    list += token->text;
    parentheses += token->nesting();
    if (parentheses == 0)
      return list;
  }
  return "()";
}

std::string skeletonOf(const Outline &outline, const Operation &function, bool isKernel) {
  const Region &body = function.regions[0];
  // Without arguments, the entry block has no label.
  const bool hasArguments =
      !body.labels.empty() && body.labels[0].begin < body.operations[0].tokens.begin;
  const Tokens arguments = hasArguments ? outline.tokensOf(body.labels[0]) : Tokens();
  std::string results = "()";
  for (const Operation &op : body.operations)
    if (const Tokens tokens = outline.tokensOf(op.tokens); op.name.ends_with(".return"))
      results = opaqueList({std::ranges::find(tokens, ":", &Token::text), tokens.end()});

  std::string names;
  for (const Token &token : outline.tokensOf(body.tokens))
    if (token.kind == TokenKind::Symbol)
      names += fmt::format("{}{}", names.empty() ? "" : ", ", token.text);
  const std::vector<Token> header = headerOf(outline, function);
  return fmt::format("func.func {} @\"{}\"{} -> {} attributes {{{}}} {{\n"
                     "  \"older.body\"() {{names = [{}]}} : () -> ()\n}}\n",
                     mentions(header, "\"private\"") ? "private" : "", function.symbol,
                     opaqueList(arguments), results,
                     isKernel || mentions(header, "nvvm.kernel") ? "gpu.kernel" : "", names);
}

} // namespace

Result<std::string> skeletonOf(std::string_view module, bool allKernels) {
  const Outline outline = TRY(outlineMlir(module));
  const std::span<const Operation> contents = TRY(contentsOf(outline));
  const bool keepsKernels = allKernels || std::ranges::none_of(contents, isDefinedFunction);
  std::string skeleton;
  std::set<std::string> kernels;
  for (const Operation &op : contents) {
    if (isDefinedFunction(op))
      skeleton += skeletonOf(outline, op, false);
    else if (keepsKernels && op.name == "gpu.module" && !op.regions.empty())
      for (const Operation &inner : op.regions[0].operations)
        if (isDefinedFunction(inner) && mentions(headerOf(outline, inner), "gpu.kernel") &&
            kernels.insert(inner.symbol).second)
          skeleton += skeletonOf(outline, inner, true);
  }
  return skeleton;
}

Result<SplitModule> splitModule(std::string_view module, int version) {
  const Outline outline = TRY(outlineMlir(module));
  SplitModule split;
  size_t copied = 0;
  const auto copyUpTo = [&](std::string_view place) {
    split.host += module.substr(copied, offsetIn(module, place) - copied);
    copied = offsetIn(module, place);
  };
  for (const Operation &op : TRY(contentsOf(outline))) {
    if (op.name != "gpu.module" || op.regions.empty())
      continue;
    const std::vector<Token> header = headerOf(outline, op);
    if (mentions(header, "#rocdl.target") || mentions(header, "rocdl.hsaco"))
      return fail(ErrorKind::Unsupported, "@{} targets rocdl, and a replay runs NVIDIA's PTX",
                  op.symbol);
    std::string &contents = split.gpuModules.emplace_back(op.symbol).contents;
    for (const Operation &inner : op.regions[0].operations)
      if (inner.name != "gpu.module_end")
        contents += fmt::format("{}\n", outline.textOf(inner.tokens));

    copyUpTo(outline.textOf(op.tokens));
    copied += outline.textOf(op.tokens).size();
    split.host +=
        version >= firstWithBinaryOperation
            ? fmt::format(R"(gpu.binary @"{0}" [#gpu.object<#nvvm.target, assembly = "{0}\00">])",
                          op.symbol)
            : fmt::format(
                  R"("gpu.module"() ({1}) {{sym_name = "{0}", gpu.binary = "{0}\00"}} : () -> ())",
                  op.symbol, outline.textOf(op.regions[0].tokens));
  }
  split.host += module.substr(copied);
  return split;
}

} // namespace irscope::older
