#include "replay/compile/nvptx/NewerSyntax.h"

#include <llvm/ADT/APFloat.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/Support/Error.h>

namespace irscope {
namespace {

using llvm::APFloat;
using llvm::StringRef;

const llvm::fltSemantics *formatNamed(StringRef type) {
  return llvm::StringSwitch<const llvm::fltSemantics *>(type)
      .Case("half", &APFloat::IEEEhalf())
      .Case("bfloat", &APFloat::BFloat())
      .Case("float", &APFloat::IEEEsingle())
      .Case("double", &APFloat::IEEEdouble())
      .Default(nullptr);
}

/// The length of the string, comment, word or other character that `text` starts with.
size_t lengthOfToken(StringRef text) {
  if (text.front() == '"' || text.front() == ';')
    return std::min(text.find(text.front() == '"' ? '"' : '\n', 1), text.size() - 1) + 1;
  const StringRef word = text.substr(0, text.find_first_of(" \t\r\n,()[]<>{}\";"));
  const bool hasPayload = word.ends_with("nan") && StringRef("+-").contains(word.front()) &&
                          text.substr(word.size()).starts_with("(");
  return hasPayload ? std::min(text.find(')'), text.size() - 1) + 1
                    : std::max<size_t>(word.size(), 1);
}

std::optional<APFloat> readLiteral(StringRef word, const llvm::fltSemantics &format) {
  if (uint64_t bits = 0; word.consume_front("f0x")) {
    if (word.getAsInteger(16, bits) || !llvm::isUIntN(APFloat::getSizeInBits(format), bits))
      return std::nullopt;
    return APFloat(format, llvm::APInt(APFloat::getSizeInBits(format), bits));
  }
  const bool isNegative = word.consume_front("-");
  const bool hasSign = isNegative || word.consume_front("+");
  const bool isNumber = !word.empty() && llvm::isDigit(word.front()) && word.contains('.');
  if (word.empty() || (!hasSign && !isNumber) || (llvm::isDigit(word.front()) && !isNumber))
    return std::nullopt;
  APFloat value(format);
  if (llvm::errorToBool(
          value.convertFromString(word == "qnan" ? "nan" : word, APFloat::rmNearestTiesToEven)
              .takeError()))
    return std::nullopt;
  return isNegative ? -value : value;
}

} // namespace

std::string respellNewerLlvm(std::string_view text) {
  llvm::LLVMContext context;
  std::string respelled;
  llvm::raw_string_ostream stream(respelled);
  // A literal has the float type that was named last.
  const llvm::fltSemantics *format = nullptr;
  for (StringRef rest = text; !rest.empty();) {
    const StringRef token = rest.take_front(lengthOfToken(rest));
    rest = rest.drop_front(token.size());
    if (const llvm::fltSemantics *named = formatNamed(token))
      format = named;
    if (const std::optional<APFloat> value = format ? readLiteral(token, *format) : std::nullopt)
      llvm::ConstantFP::get(context, *value)->printAsOperand(stream, /*PrintType=*/false);
    else
      stream << token;
  }
  return respelled;
}

} // namespace irscope
