#include "parser/source/Indentation.h"

#include "core/ir/LineShapes.h"
#include "core/support/Text.h"

#include <re2/re2.h>

#include <utility>

namespace irscope {
namespace {

constexpr size_t none = std::string_view::npos;

/// Machine IR has a tab after each slot index, and a terminal shows it as spaces.
bool hasExpandedTabs(std::string_view lines) {
  return anyLineStartsWith(lines, '0') && lines.find("0B      b") != none;
}

} // namespace

Indentation::Indentation(std::string_view sample) {
  static const RE2 llvmHeader(R"((?m)^(?:[;#] )?\*\*\* IR )");
  static const RE2 indented(R"((?m)^[-+]?  +(?:%\S+ = |ret |br |\$))");
  static const RE2 unindented(R"((?m)^[ \t]*(?:ret |br |%\S+ = [^t]))");
  sample.remove_prefix(sample.rfind('\n', findHeaderWords(sample)) + 1);
  isLost_ = RE2::PartialMatch(sample.substr(0, sample.find('\n')), llvmHeader) &&
            !RE2::PartialMatch(sample, indented) && RE2::PartialMatch(sample, unindented);
}

std::string_view Indentation::apply(std::string_view lines, bool /*atEnd*/) {
  isLost_ = isLost_ || hasExpandedTabs(lines);
  if (!isLost_)
    return lines;
  lines_.clear();
  while (!lines.empty()) {
    const std::string_view line = firstLineOf(lines);
    lines.remove_prefix(line.size());
    if (std::exchange(withinLine_, !line.ends_with('\n')) || trim(line).empty())
      lines_ += line;
    else
      indent(line);
  }
  return lines_;
}

void Indentation::indent(std::string_view line) {
  const std::string_view code = line.substr(line.find_first_not_of(" \t"));
  if (code.starts_with("// -----") || code.starts_with("// ***")) {
    part_ = Part::Other;
  } else if (code.starts_with("# Machine code for ")) {
    part_ = Part::MachineFrame;
    hasSlotIndexes_ = false;
  } else if (code.starts_with("# End machine code") || code.find("*** IR ") <= 2) {
    part_ = Part::Llvm;
  } else if (part_ != Part::Other && (part_ != Part::Llvm || code.starts_with("0B "))) {
    indentMachineCode(line);
    return;
  } else if (part_ == Part::Llvm && !line.starts_with("  ") && isLlvmInstruction(code) &&
             code.find(" = type ") == none) {
    lines_.append("  ").append(code);
    return;
  }
  lines_ += line;
}

void Indentation::indentMachineCode(std::string_view line) {
  static const RE2 margin(R"((?:(\d+B)[ \t])?[ \t]*)");
  re2::StringPiece rest(line.data(), line.size());
  re2::StringPiece slot;
  RE2::Consume(&rest, margin, &slot);
  const std::string_view code(rest.data(), rest.size());
  hasSlotIndexes_ |= !slot.empty();
  if (code.starts_with("bb.") || code.starts_with("BB#"))
    part_ = Part::Machine;
  if (part_ == Part::MachineFrame || isSentence(code)) {
    lines_ += line;
    return;
  }
  const bool isFlush = code.starts_with("bb.") || code.starts_with("BB#") || code.starts_with("; ");
  lines_.append(slot.data(), slot.size()).append(hasSlotIndexes_ ? "\t" : "");
  lines_.append(isFlush ? "" : "  ").append(code);
}

} // namespace irscope
