#include "replay/compile/triton/TritonStage.h"

#include "replay/compile/AccessTally.h"
#include "replay/compile/ArgumentNames.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <charconv>

namespace irscope::triton {
namespace {

using syntax::Tokens;

/// Triton appends its global and its profile scratch memory to the arguments.
constexpr size_t scratchPointers = 2;

/// The token after `key =`. A key with a hyphen is in quotes.
const Token *valueOf(Tokens tokens, std::string_view key) {
  for (size_t i = 0; i + 2 < tokens.size(); ++i) {
    const bool quoted = tokens[i].kind == TokenKind::String && unquote(tokens[i].text) == key;
    if ((quoted || tokens[i].is(key)) && tokens[i + 1].is("="))
      return &tokens[i + 2];
  }
  return nullptr;
}

std::optional<int64_t> numberOf(Tokens tokens, std::string_view key) {
  const Token *value = valueOf(tokens, key);
  return value ? syntax::numberOf(*value) : std::nullopt;
}

/// 8 for `f8E4M3FN`. A type without a number is a pointer.
uint64_t bitsOf(std::string_view type) {
  uint64_t bits = 64;
  std::from_chars(std::ranges::find_if(type, llvm::isDigit), type.data() + type.size(), bits);
  return bits;
}

Parameter pointerTo(std::string_view element) {
  Parameter pointer{ParameterKind::Pointer, parseArrayElementType(element)};
  if (!pointer.type)
    pointer.accessedType = integerOfWidth(bitsOf(element));
  return pointer;
}

/// `type` is what follows the colon in `%name: type {attributes}`.
Result<Parameter> readParameter(std::string_view name, Tokens type) {
  Parameter argument{.type = parseElementType(type[0].text)};
  if (type[0].is("!tt.ptr") || type[0].is("!llvm.ptr")) {
    const Token *element =
        type[0].is("!tt.ptr") && type.size() > 2 ? &type[2] : valueOf(type, "tt.pointee_type");
    argument =
        element ? pointerTo(element->text)
                : Parameter{.kind = ParameterKind::Pointer, .accessedType = AccessTally().best()};
  } else if (!argument.type) {
    return fail(ErrorKind::Unsupported, "irscope has no data for a kernel argument of type {}",
                syntax::spell(type.first(syntax::findOutsideBrackets(type, "{"))));
  }
  argument.name = name;
  const int64_t divisor = numberOf(type, "tt.divisibility").value_or(1);
  if (argument.kind == ParameterKind::Scalar && !isFloat(*argument.type) && divisor > 1) {
    argument.multipleOf = divisor;
    argument.role = fmt::format("a multiple of {}", divisor);
  }
  return argument;
}

/// Before sm_90, Triton rewrites a descriptor to its address, sizes, strides, padding and rounding.
/// The signature has those at every stage and for every target. `type` is
/// `!tt.tensordesc<16x64xf16>`.
void addDescriptor(std::string_view name, Tokens type, std::vector<Parameter> &arguments) {
  constexpr uint64_t strideAlignmentBits = 128;
  const std::string spelling = syntax::spell(type);
  llvm::StringRef block = llvm::StringRef(spelling).drop_until(llvm::isDigit);
  size_t rank = 0;
  for (uint64_t size = 0; !block.consumeInteger(10, size) && block.consume_front("x");)
    ++rank;
  const std::string_view element = block.take_while(llvm::isAlnum);
  const size_t base = arguments.size();
  Parameter &pointer = arguments.emplace_back(pointerTo(element));
  pointer.shape.assign(rank, dynamicSize);
  pointer.role = "a tensor descriptor";
  pointer.name = name;
  const uint64_t alignment = pointer.multipleOf =
      std::max<uint64_t>(strideAlignmentBits / std::max<uint64_t>(bitsOf(element), 8), 1);
  const auto add = [&](ElementType type, std::string_view field, std::string value) -> Parameter & {
    return arguments.emplace_back(Parameter{.type = type,
                                            .suggestedValue = std::move(value),
                                            .name = fmt::format("{}.{}", name, field)});
  };
  for (size_t axis = 0; axis < rank; ++axis)
    add(ElementType::I64, fmt::format("size.{}", axis), fmt::format("size({},{})", base, axis));
  for (size_t axis = 0; axis + 1 < rank; ++axis)
    add(ElementType::I64, fmt::format("step.{}", axis), fmt::format("stride({},{})", base, axis))
        .multipleOf = alignment;
  if (rank > 0) {
    Parameter &innermost = add(ElementType::I64, fmt::format("step.{}", rank - 1), "1");
    innermost.least = innermost.greatest = 1;
  }
  for (const char *flag : {"padding", "rounding"})
    add(ElementType::I1, flag, "0");
}

/// After a descriptor come its sizes and strides again, for the kernel to read.
void linkRepeatedFields(std::vector<Parameter> &arguments) {
  for (size_t base = 0; base < arguments.size(); ++base) {
    const size_t fieldCount = 2 * arguments[base].shape.size();
    const size_t repeated = base + 1 + fieldCount + 2;
    for (size_t field = 0; field < fieldCount && repeated + field < arguments.size(); ++field)
      if (Parameter &again = arguments[repeated + field]; again.kind == ParameterKind::Scalar)
        again.suggestedValue = fmt::format("value({})", base + 1 + field);
  }
}

bool isDescriptor(Tokens parameter) {
  return parameter.size() > 2 && parameter[2].is("!tt.tensordesc");
}

Result<Signature> readSignature(const Operation &kernel, Tokens header,
                                const std::vector<std::string> &names) {
  std::vector<Tokens> parameters = syntax::parametersIn(header);
  for (size_t i = 0; i < scratchPointers && !parameters.empty(); ++i) {
    const Tokens last = parameters.back();
    if (last.size() > 2 && last[2].is("!llvm.ptr") && last.back().is(">"))
      parameters.pop_back();
  }
  Signature signature{.entry = kernel.symbol};
  for (const auto [number, parameter] : llvm::enumerate(parameters)) {
    if (parameter.size() < 3)
      return fail(ErrorKind::Unsupported, "the kernel's parameters are cut short");
    const std::string_view name = number < names.size() && !names[number].empty()
                                      ? names[number]
                                      : parameter[0].text.substr(1);
    if (isDescriptor(parameter))
      addDescriptor(name, parameter.subspan(2), signature.arguments);
    else
      signature.arguments.push_back(TRY(readParameter(name, parameter.subspan(2))));
  }
  linkRepeatedFields(signature.arguments);
  keepUsableNames(signature.arguments);
  return signature;
}

Result<void> checkModule(Tokens attributes) {
  const Token *target = valueOf(attributes, "ttg.target");
  if (target && !unquote(target->text).starts_with("cuda:"))
    return fail(ErrorKind::Unsupported,
                "the stage targets {}, and a replay runs NVIDIA's PTX: replay a TTIR stage",
                target->text);
  return {};
}

} // namespace

Result<TritonStage> TritonStage::read(const syntax::StageTokens &tokens) {
  const std::vector<Operation> &top = tokens.outline().operations;
  const bool inModule = !top.empty() && top[0].name.ends_with("module") && !top[0].regions.empty();
  const std::vector<Token> attributes =
      inModule ? TRY(tokens.headerOf(top[0])) : std::vector<Token>();
  TRY(checkModule(attributes));
  TritonStage stage{.warps = numberOf(attributes, "ttg.num-warps"),
                    .blocksPerProgram = numberOf(attributes, "ttg.num-ctas").value_or(1),
                    .sharedBytes = numberOf(attributes, "ttg.shared")};
  for (const char *key : {"ttg.global_scratch_memory_size", "ttg.profile_scratch_memory_size"})
    if (const std::optional<int64_t> bytes = numberOf(attributes, key))
      stage.scratchBytes.push_back(*bytes);
  if (const Token *target = valueOf(attributes, "ttg.target")) {
    const std::string number = unquote(target->text).substr(std::string_view("cuda:").size());
    std::from_chars(number.data(), number.data() + number.size(), stage.capability.emplace());
  }
  for (const Operation &op : inModule ? top[0].regions[0].operations : top) {
    const std::vector<Token> header = TRY(tokens.headerOf(op));
    if (op.name == "tt.func" && !op.generic && !header.empty() && !header[0].is("private"))
      stage.level = stage.warps ? "ttgir" : "ttir";
    else if (op.name == "llvm.func" && std::ranges::count(header, "nvvm.kernel", &Token::text) != 0)
      stage.level = "llvm";
    else
      continue;
    stage.signature = TRY(readSignature(op, header, tokens.locationNamesOf(op)));
    stage.takesOpaqueMaps = stage.level == "llvm" &&
                            std::ranges::count(header, "nvvm.grid_constant", &Token::text) != 0;
    return stage;
  }
  return fail(ErrorKind::Unsupported,
              "the stage has no public `tt.func` in custom form, and no `llvm.func` for NVIDIA");
}

} // namespace irscope::triton
