#include "core/ir/llvm/LlvmBody.h"

#include "core/ir/LineShapes.h"
#include "core/ir/llvm/LlvmLexer.h"
#include "core/ir/llvm/LlvmOutline.h"
#include "core/support/Text.h"

#include <re2/re2.h>

#include <algorithm>
#include <set>

namespace irscope {
namespace {

/// Only a comment may follow a label, which `make: done` is not.
bool isLabelLine(std::string_view line) {
  if (!isLlvmLabel(line))
    return false;
  const std::string_view code = trim(line.substr(0, line.rfind(" ;")));
  return code.ends_with(':') || line.starts_with(';');
}

bool isIndentedCode(std::string_view line) {
  if (line.starts_with("  %"))
    return true;
  const std::string_view code = trim(line);
  if (code.starts_with(';'))
    return !code.starts_with("; preds");
  // Only so many instructions start with a word.
  const bool startsWithWord =
      !code.empty() && std::isalpha(static_cast<unsigned char>(code[0])) != 0;
  return isLlvmInstruction(code) || !(startsWithWord || isProse(code) || marksExcerpt(code));
}

/// Each target has its own opcodes, so an instruction is known by its indent or its slot index.
bool isMachineLine(std::string_view line) {
  if (!line.starts_with("  "))
    return startsWithAny(line, {"\n", "\t", "bb.", "BB#", "; ", "# End machine", "}"}) ||
           withoutSlotIndex(line) != line;
  if (line.find('$') != std::string_view::npos || line.find(" %") != std::string_view::npos ||
      startsWithAny(line, {"    Predecessors", "    Live Ins", "    Successors"}))
    return true;
  // Other programs write no registers, and start with a word, a count or a padded column.
  static const RE2 prose(R"(^ +(?:(?:[A-Z][a-z]{3,} +|\w+  +)[^%@&"]*$|[a-z]{3,} [^%@&"A-Z]*$|)"
                         R"(\[? *\d+[%/]|\d* *\| ))");
  return !RE2::PartialMatch(line, prose) || !isProse(line);
}

/// What stands before a machine function's first block differs from release to release.
bool isFrameLine(std::string_view line) {
  return startsWithAny(line,
                       {"\n", "  fi#", "  cp#", "fi#", "cp#", "\t", "Function Live",
                        "Frame Objects", "Jump Tables", "Constant Pool", "save", "restore"}) ||
         (line.starts_with("  ") ? isMachineLine(line) : !isProse(line));
}

bool isChangeLine(std::string_view line) {
  if (line.substr(0, 1).find_first_of(" +-\n") != 0)
    return line.starts_with("*** IR for function");
  line.remove_prefix(1);
  return isLabelLine(line) || isIndentedCode(line) || line.starts_with("# ") || isFrameLine(line) ||
         isMachineLine(line);
}

/// Whether a module uses a `#3` or `!3` that it does not define.
bool lacksDefinitions(std::string_view module) {
  const std::vector<Token> tokens = lexLlvm(module);
  std::set<std::string_view> used;
  std::set<std::string_view> defined;
  for (size_t i = 0; i < tokens.size(); ++i)
    if (isNumbered(tokens[i]))
      (i + 1 < tokens.size() && tokens[i + 1].is("=") ? defined : used).insert(tokens[i].text);
  return !std::ranges::includes(defined, used);
}

/// A loop's dump ends with every block that the loop leads to, each down to its terminator.
bool lacksBlocks(std::string_view loop) {
  const std::vector<std::string_view> blocks = splitBlocks(loop);
  // A heading such as `; Loop:` always has a block after it.
  if (blocks.empty() || splitLines(trim(loop)).back().starts_with(';'))
    return true;
  const std::string_view last = trim(splitLines(blocks.back()).back());
  const auto ends = {"br ", "ret ", "unreachable", "resume ", "]", "to label ", "indirectbr "};
  if (std::ranges::none_of(ends, [&](std::string_view start) { return last.starts_with(start); }))
    return true;

  std::set<std::string_view> targets;
  const size_t body = loop.find("; Loop:");
  const std::vector<Token> tokens = lexLlvm(
      body == std::string_view::npos ? "" : loop.substr(body, loop.find("; Exit blocks") - body));
  for (size_t i = 1; i < tokens.size(); ++i)
    if (tokens[i - 1].is("label"))
      targets.insert(tokens[i].text.substr(1));
  for (const std::string_view block : blocks)
    if (const std::vector<Token> label = lexLlvm(splitLines(block).front()); !label.empty())
      targets.erase(label.front().text);
  return !targets.empty() ||
         (body == std::string_view::npos && loop.find("; Preheader:") != std::string_view::npos);
}

} // namespace

bool isLlvmEntity(std::string_view line) {
  for (const std::string_view start :
       {"define ", "declare ", "attributes #", "source_filename = ", "target datalayout = ",
        "target triple = ", "module asm ", "uselistorder"})
    if (line.starts_with(start))
      return true;
  LlvmLexer lexer(line);
  // The name of a comdat may be quoted.
  if (lexer.next().is("$"))
    lexer.next();
  return line.substr(0, 1).find_first_of("@%$!") == 0 && lexer.next().is("=");
}

bool LlvmBody::accepts(std::string_view line) {
  const bool accepted = [&] {
    switch (part_) {
    case Part::Start:
    case Part::TopLevel:
      return acceptsAtTopLevel(line);
    case Part::Function:
      if (line.starts_with('}') && (isTyped_ || trim(line) == "}" || line.starts_with("} ;")))
        part_ = Part::TopLevel;
      return part_ == Part::TopLevel || isTyped_ || isBlockLine(line);
    case Part::Loop:
      return isBlockLine(line) && !line.starts_with("; ModuleID");
    case Part::MachineFrame:
      if (!startsWithAny(withoutSlotIndex(line), {"bb.", "BB#", "# End machine"}))
        return isFrameLine(line);
      part_ = Part::Machine;
      [[fallthrough]];
    case Part::Machine:
      if (line.starts_with("# End machine code") && trim(line).ends_with('.'))
        part_ = Part::End;
      return isMachineLine(line);
    case Part::Changes:
      return isChangeLine(line);
    case Part::End:
      break;
    }
    return line == "\n";
  }();
  endsLine_ = accepted ? line.ends_with('\n') || line.starts_with('}') : endsLine_;
  followsBlank_ = accepted ? line == "\n" : followsBlank_;
  followsInstruction_ = accepted ? line.starts_with("  ") : followsInstruction_;
  return accepted;
}

bool LlvmBody::isBlockLine(std::string_view line) const {
  // A blank line starts a block, so one within a block is what another program's line left.
  if (line.starts_with("  "))
    return !followsBlank_ && isIndentedCode(line);
  // Every block but the entry has a comment on its predecessors.
  return line.starts_with('\n') || line.starts_with(';') ||
         (isLabelLine(line) && (!followsInstruction_ || line.find(';') != std::string_view::npos));
}

bool LlvmBody::acceptsAtTopLevel(std::string_view line) {
  if (part_ == Part::Start) {
    if (line == "\n" || line.starts_with(" (loop: "))
      return true;
    isModule_ = startsLlvmModule(line);
    // `-print-changed=diff` puts a column before the indent.
    const bool isMarkedInstruction = line.find_first_not_of(' ') == 3;
    if (line.starts_with("# Machine code for function "))
      part_ = Part::MachineFrame;
    else if (line.starts_with("Printing <null> Function"))
      part_ = Part::End;

    else if (line.starts_with("; Preheader:") || line.starts_with("; Loop:") ||
             (line.starts_with("  ") && !isMarkedInstruction && isIndentedCode(line)) ||
             isLabelLine(line))
      part_ = Part::Loop;
    else if (isChangeLine(line) && !line.starts_with(" Running pass "))
      part_ = Part::Changes;
    if (part_ != Part::Start)
      return true;
  } else if (line.starts_with("; ModuleID")) {
    // The compiler's own output, where that goes to the same file.
    return false;
  }
  const bool isFunction = line.starts_with("define ") || line.starts_with("declare ");
  if (line != "\n" && !line.starts_with(';') && !(isModule_ ? isLlvmEntity(line) : isFunction))
    return false;
  functionsLeft_ -= isFunction && functionsLeft_ > 0 ? 1 : 0;
  part_ = line.starts_with("define ") ? Part::Function : Part::TopLevel;
  return true;
}

bool LlvmBody::isComplete() const {
  return part_ != Part::Start && part_ != Part::Function && part_ != Part::MachineFrame &&
         part_ != Part::Machine && (endsLine_ || part_ == Part::End || isModule_);
}

bool LlvmBody::isExtendedBy(std::string_view text, std::string_view line) const {
  constexpr size_t none = std::string_view::npos;
  if (part_ == Part::Changes)
    return true;
  // Old releases print a loop's blocks with no heading, so any of them may be the last.
  if (part_ == Part::Loop)
    return isLabelLine(line) && line.find("; preds") != none && text.find(line) == none;
  const bool isFunction = line.starts_with("define ") || line.starts_with("declare ");
  if (!isModule_)
    return part_ == Part::TopLevel && functionsLeft_ > 0 &&
           (isFunction || line.starts_with("; Function Attrs"));
  // Debug output may print a part of the module again.
  const std::string_view name = line.substr(0, line.find(isFunction ? "(" : " = ") + 1);
  return isLlvmEntity(line) && text.find(std::string("\n").append(name)) == none &&
         (!isFunction || (text.find("\nattributes #") == none && text.find("\n!") == none));
}

bool LlvmBody::lacksItsEnd(std::string_view text) const {
  if (part_ == Part::Loop)
    return lacksBlocks(text);
  const std::string_view code = trim(text);
  const std::string_view lastLine = code.substr(code.rfind('\n') + 1);
  if (part_ != Part::TopLevel)
    return false;
  int depth = 0;
  for (const Token &token : lexLlvm(lastLine))
    depth += token.nesting();
  // An editor may drop the last line end, so a module needs it only where its last line shows no
  // end.
  const bool endsEntity =
      endsLine_ || (depth == 0 && lastLine.find_last_of("})") == lastLine.size() - 1);
  return lastLine.starts_with(';') || !endsEntity ||
         (isModule_ && (lacksDefinitions(text) || outlineLlvm(text).functions.empty()));
}

} // namespace irscope
