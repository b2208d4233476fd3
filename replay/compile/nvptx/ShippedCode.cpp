#include "replay/compile/nvptx/ShippedCode.h"

#include "replay/bundle/PtxLines.h"
#include "replay/compile/instrument/Instrument.h"
#include "replay/compile/nvptx/KernelFacts.h"
#include "replay/compile/nvptx/KernelModules.h"
#include "replay/run/ptx/Syntax.h"

#include <fmt/ranges.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <map>

namespace irscope {
namespace {

/// Replacements for parts of a text, which are given as views into it.
class TextEdits {
public:
  explicit TextEdits(std::string_view text) : text_(text) {}

  void replace(std::string_view part, std::string_view replacement) {
    edits_[part.data() - text_.data()] = {part.size(), std::string(replacement)};
  }

  std::string apply() const {
    std::string text(text_);
    for (const auto &[offset, edit] : llvm::reverse(edits_))
      text.replace(offset, edit.first, edit.second);
    return text;
  }

private:
  std::string_view text_;
  std::map<size_t, std::pair<size_t, std::string>> edits_;
};

Result<ptx::Module> readShipped(std::string_view text) {
  Result<ptx::Module> module = ptx::parseModule(text, ptx::Bodies::LeaveEmpty);
  if (!module)
    return fail(ErrorKind::Unsupported, "cannot read the shipped PTX: {}", module.error().message);
  if (module->addressBits != 64)
    return fail(ErrorKind::Unsupported, "the shipped PTX has {}-bit addresses, and a replay 64",
                module->addressBits);
  return module;
}

/// Each compiler respells in its own way what PTX forbids in a name; a replay writes `$2E`.
std::string lettersOf(std::string_view name) {
  const auto isHex = [](char c) { return llvm::isDigit(c) || (c >= 'A' && c <= 'F'); };
  std::string letters;
  for (size_t i = 0; i < name.size(); ++i)
    if (name[i] == '$' && i + 2 < name.size() && isHex(name[i + 1]) && isHex(name[i + 2]))
      i += 2;
    else if (llvm::isAlnum(name[i]))
      letters += name[i];
  return letters;
}

/// Null for none.
const ptx::Function *definitionOf(std::string_view name, const ptx::Module &module) {
  std::vector<const ptx::Function *> respelled;
  for (const ptx::Function &function : module.functions) {
    if (function.body && function.name == name)
      return &function;
    if (function.body && lettersOf(function.name) == lettersOf(name))
      respelled.push_back(&function);
  }
  const bool needsRespelling = name.find('$') != std::string_view::npos;
  return needsRespelling && respelled.size() == 1 ? respelled.front() : nullptr;
}

Result<void> checkSameInterface(const ptx::Function &own, const ptx::Function &shipped) {
  const auto spell = [](const ptx::Function &function) {
    const auto sizes = [](const std::vector<ptx::Variable> &list) {
      std::vector<size_t> bytes(list.size());
      std::ranges::transform(list, bytes.begin(), &ptx::Variable::sizeInBytes);
      return fmt::format("({})", fmt::join(bytes, ", "));
    };
    return sizes(function.parameters) +
           (function.results.empty() ? "" : " -> " + sizes(function.results));
  };
  if (spell(own) != spell(shipped))
    return fail(ErrorKind::Unsupported,
                "the parameters of @{} have {} bytes in the shipped PTX and {} in its IR, so the "
                "same data cannot be passed to it",
                shipped.name, spell(shipped), spell(own));
  return {};
}

/// Only the IR says how much of it a launch needs.
Result<void> checkSharedMemory(std::string_view own, std::string_view shipped) {
  const std::vector<KernelFacts> shippedKernels = TRY(studyKernels(shipped, Slots::Skip));
  for (const KernelFacts &kernel : TRY(studyKernels(own, Slots::Skip)))
    if (const auto other = std::ranges::find(shippedKernels, kernel.name, &KernelFacts::name);
        other != shippedKernels.end() && other->usesDynamicSharedMemory &&
        !kernel.usesDynamicSharedMemory)
      return fail(ErrorKind::Unsupported,
                  "@{} uses dynamic shared memory only in the shipped PTX, so its size is unknown",
                  kernel.name);
  return {};
}

/// The position of the one module that defines the kernels of `own`.
Result<size_t> findCounterpart(const ptx::Module &own, std::string_view name,
                               std::span<const KernelModule> shipped) {
  std::vector<std::string_view> kernels;
  for (const ptx::Function &function : own.functions)
    if (function.isKernel)
      kernels.push_back(function.name);
  std::vector<size_t> found;
  std::optional<Error> unread;
  for (const auto [position, candidate] : llvm::enumerate(shipped)) {
    const Result<ptx::Module> module = readShipped(candidate.ptx);
    if (!module)
      unread = module.error();
    else if (llvm::all_of(kernels, [&](auto kernel) { return definitionOf(kernel, *module); }))
      found.push_back(position);
  }
  // A module that cannot be read may have been the one.
  const bool isOpen = found.size() > 1 || unread;
  for (const size_t position : found)
    if (!isOpen || shipped[position].name == name)
      return position;
  if (unread)
    return tl::unexpected(*unread);
  return fail(ErrorKind::Unsupported, "{} of shipped PTX defines the kernel @{}",
              found.empty() ? "no module" : "more than one module", fmt::join(kernels, " and @"));
}

/// `text`, with its kernels as the host code of `own` names them.
Result<std::string> asKernelsOf(const ptx::Module &own, std::string_view text) {
  const ptx::Module module = TRY(readShipped(text));
  TextEdits edits(text);
  for (const ptx::Function &kernel : own.functions) {
    if (!kernel.isKernel)
      continue;
    const ptx::Function &shipped = *definitionOf(kernel.name, module);
    TRY(checkSameInterface(kernel, shipped));
    edits.replace(shipped.name, kernel.name);
    // A replay launches a function that reads its thread's number, though it is not marked.
    if (constexpr std::string_view keyword = ".func"; !shipped.isKernel)
      edits.replace(
          text.substr(text.rfind(keyword, shipped.name.data() - text.data()), keyword.size()),
          ".entry");
  }
  return edits.apply();
}

Result<void> replaceKernels(Bundle &bundle, std::span<const KernelModule> shipped, size_t count) {
  // A bare kernel whose name recurs is `module::kernel`.
  const std::string &entry = bundle.signature.entry;
  const size_t colons = entry.find("::");
  bool runsLast = false;
  for (const KernelModule &module : std::exchange(bundle.modules, {})) {
    const ptx::Module own = TRY(ptx::parseModule(module.ptx, ptx::Bodies::LeaveEmpty));
    const size_t position = TRY(findCounterpart(
        own, colons == std::string::npos ? module.name : entry.substr(0, colons), shipped));
    runsLast |= position + 1 == count;
    if (position >= count) {
      bundle.modules.push_back(module);
      bundle.warnings.push_back(fmt::format(
          "@{} is compiled from its IR, since a later stage holds its shipped PTX", module.name));
      continue;
    }
    const std::string ptx = TRY(asKernelsOf(own, shipped[position].ptx));
    TRY(checkSharedMemory(module.ptx, ptx));
    TRY(addKernelModule(bundle, {module.name, position + 1 == count ? withOwnLines(ptx) : ptx},
                        {}));
  }
  if (!runsLast)
    bundle.warnings.push_back(fmt::format("@{} launches no kernel of this stage's PTX", entry));
  return {};
}

void collectNames(const ptx::Operand &operand, std::vector<std::string_view> &names) {
  names.push_back(operand.name);
  for (const ptx::Operand &element : operand.elements)
    collectNames(element, names);
}

void collectNames(const ptx::Scope &scope, std::vector<std::string_view> &names) {
  for (const auto &item : scope.items)
    if (const auto *inner = std::get_if<ptx::Scope>(&item))
      collectNames(*inner, names);
    else if (const auto *statement = std::get_if<ptx::Statement>(&item))
      for (const ptx::Operand &operand : statement->operands)
        collectNames(operand, names);
}

/// Joins the two modules, and has the way in call the shipped function and watch the shipped
/// globals. The replay's own have a prefix, so no name is defined twice.
Result<void> replaceEntry(Bundle &bundle, std::string_view text) {
  const ptx::Module shipped = TRY(readShipped(text));
  const ptx::Module own = TRY(ptx::parseModule(bundle.hostPtx));
  std::vector<std::string_view> names;
  collectNames(*definitionOf(hostMainName, own)->body, names);

  TextEdits edits(bundle.hostPtx);
  for (const std::string_view name : names) {
    if (std::ranges::count(bundle.constants, name, &Constant::name) > 0)
      return fail(ErrorKind::Unsupported,
                  "a global is too large for its counterpart in the shipped PTX to be an output");
    if (!name.starts_with(hostPrefix))
      continue;
    std::string_view original = name.substr(hostPrefix.size());
    if (const ptx::Function *function = definitionOf(name, own)) {
      const ptx::Function *other = definitionOf(original, shipped);
      if (other == nullptr || other->isKernel)
        return fail(ErrorKind::Unsupported, "the shipped PTX does not define the function @{}",
                    original);
      TRY(checkSameInterface(*function, *other));
      original = other->name;
    } else if (const auto other =
                   std::ranges::find(shipped.variables, original, &ptx::Variable::name);
               other == shipped.variables.end() || other->space != ptx::Space::Global) {
      return fail(ErrorKind::Unsupported, "the shipped PTX does not define the global @{}",
                  original);
    }
    edits.replace(name, original);
  }
  const std::string host = edits.apply();
  // The shipped text comes first, so that a fault gives its lines as `show` numbers them.
  bundle.hostPtx = withOwnLines(text) + host.substr(host.find(".address_size"));
  return {};
}

} // namespace

Result<Bundle> withShippedCode(Bundle bundle, std::span<const KernelModule> shipped, size_t count) {
  if (count == 0 || count > shipped.size())
    return fail(ErrorKind::BadInput, "there is no module {} of shipped PTX", count);
  // Those are the lines of another stage.
  bundle = withoutLines(std::move(bundle));
  TRY(bundle.modules.empty() ? replaceEntry(bundle, shipped[count - 1].ptx)
                             : replaceKernels(bundle, shipped, count));
  return bundle;
}

} // namespace irscope
