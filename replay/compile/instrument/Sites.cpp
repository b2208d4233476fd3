#include "replay/compile/instrument/Sites.h"

#include "replay/bundle/LineMentions.h"
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/xxhash.h>

namespace irscope {
namespace {

constexpr size_t longestText = 200;

} // namespace

void Sites::enter(const llvm::Function &function) {
  slots_.incorporateFunction(function);
  // The tracker counts when it is first asked.
  slots_.getLocalSlot(&function.getEntryBlock());
}

std::string Sites::describe(const llvm::Value &value) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  if (llvm::isa<llvm::Instruction>(value))
    value.print(stream, slots_);
  else
    value.printAsOperand(stream, true, slots_);
  // Metadata, the targets of a branch and the cases of a switch say little.
  const llvm::StringRef operation =
      llvm::StringRef(text).split(", !").first.split(", label ").first.split('\n').first.trim();
  std::string described = fmt::format("`{}{}` in ", operation.take_front(longestText).str(),
                                      operation.size() > longestText ? "..." : "");
  llvm::raw_string_ostream ending(described);
  slots_.getCurrentFunction()->printAsOperand(ending, false, slots_);
  if (side_ == CodeSide::Host)
    for (const std::string_view sigil : {"@", "@\""}) {
      const std::string prefixed = fmt::format("{}{}", sigil, hostPrefix);
      for (size_t at = 0; (at = described.find(prefixed, at)) != std::string::npos; ++at)
        described.erase(at + sigil.size(), hostPrefix.size());
    }
  return described;
}

shadow::Cause Sites::add(const std::string &text, shadow::Cause flags, uint32_t line) {
  for (uint64_t hash = llvm::xxh3_64bits(text);; hash += shadow::siteStep) {
    const shadow::Cause number = hash & shadow::siteBits;
    if (number < shadow::firstOwnSite)
      continue;
    // Once the numbers run short, a message may name the wrong operation.
    const bool isCrowded = sites_.size() > shadow::siteBits / shadow::siteStep / 2;
    const std::pair site(number | flags, text + spell({line}));
    if (isCrowded || sites_.try_emplace(number, site).first->second == site)
      return number | flags;
  }
}

std::string Sites::table() const {
  std::string lines;
  for (const auto &[cause, text] : llvm::make_second_range(sites_))
    lines += fmt::format("{}{} {}", shadow::siteLine, cause, text);
  return lines + '\n';
}

} // namespace irscope
