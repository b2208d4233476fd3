#include "replay/driver/Ptxas.h"

#include "core/support/Text.h"
#include "replay/bundle/Numbers.h"
#include "replay/bundle/PtxVersion.h"

namespace irscope {
namespace {

/// The text that follows `opener`, up to one of `closers`; empty without an opener.
std::string_view after(std::string_view text, std::string_view opener, std::string_view closers) {
  const size_t start = text.find(opener);
  if (start == std::string_view::npos)
    return {};
  text.remove_prefix(start + opener.size());
  return text.substr(0, text.find_first_of(closers));
}

/// The number that stands before `unit` in a line, or 0.
int amount(std::string_view line, std::string_view unit) {
  const size_t end = line.find(unit);
  if (end == std::string_view::npos)
    return 0;
  line = line.substr(0, end);
  return parseNumber<int>(line.substr(line.find_last_not_of("0123456789") + 1)).value_or(0);
}

std::string_view targetOf(std::string_view ptx) {
  for (const std::string_view line : splitLines(ptx))
    if (trim(line).starts_with(".target"))
      return after(line, "sm_", ", \t/");
  return {};
}

} // namespace

std::vector<KernelResources> parsePtxasReport(std::string_view report, const std::string &module) {
  std::vector<KernelResources> kernels;
  // The figures of a kernel's callees follow its own.
  std::string_view described;
  for (const std::string_view line : splitLines(report)) {
    if (const auto kernel = after(line, "Compiling entry function '", "'"); !kernel.empty())
      kernels.push_back({module, std::string(kernel)});
    if (const auto function = after(line, "Function properties for ", " "); !function.empty())
      described = function;
    if (kernels.empty() || described != kernels.back().kernel)
      continue;
    kernels.back().registers += amount(line, " registers");
    kernels.back().sharedBytes += amount(line, " bytes smem");
    kernels.back().spillBytes += amount(line, " bytes spill stores");
  }
  return kernels;
}

Result<std::vector<KernelResources>> measureResources(const std::filesystem::path &ptxas,
                                                      const KernelModule &module,
                                                      const ChildLimits &limits) {
  const std::string architecture = fmt::format("-arch=sm_{}", targetOf(module.ptx));
  const auto assemble = [&](std::string_view ptx) {
    return runChild({ptxas, {"-v", architecture, FileArgument{ptx}, "-o", FileArgument{}}}, limits);
  };
  ChildResult child = TRY(assemble(module.ptx));
  if (const std::optional<std::string> older = restatedForPtxas(module.ptx, child.err))
    child = TRY(assemble(*older));
  if (!child.succeeded())
    return fail(ErrorKind::Environment, "on the module {}, {}", module.name, child.report);
  return parsePtxasReport(child.err, module.name);
}

Result<std::string> ptxasVersion(const std::filesystem::path &ptxas, const ChildLimits &limits) {
  const ChildResult child = TRY(runChild({ptxas, {"--version"}}, limits));
  if (!child.succeeded())
    return fail(ErrorKind::Environment, "{}", child.report);
  return std::string(after(child.out, ", V", " \n"));
}

} // namespace irscope
