#include "replay/driver/StageCompiler.h"

#include <algorithm>

namespace irscope {
namespace {

std::optional<Signature> named(const std::vector<Signature> &entries, const std::string &name) {
  const auto found = std::find_if(entries.begin(), entries.end(),
                                  [&](const Signature &each) { return each.entry == name; });
  return found == entries.end() ? std::nullopt : std::optional(*found);
}

std::string listNames(const std::vector<Signature> &entries) {
  std::string names;
  for (const Signature &each : entries)
    names += (names.empty() ? "" : ", ") + each.entry;
  return names;
}

} // namespace

StageCompiler::StageCompiler(const Trace &trace, const CompileRequest &request)
    : trace_(trace), request_(request),
      workers_(request.programFolder,
               {request.timeoutSeconds, request.memoryLimitBytes, request.stop}) {}

StageCompiler::Entries StageCompiler::entriesAt(int stage, Side side) {
  const std::string module = TRY(replayModule(trace_, stage, side)).text;
  auto known = knownEntries_.find(module);
  if (known == knownEntries_.end())
    known = knownEntries_.emplace(module, workers_.entries(module)).first;
  return known->second;
}

Result<std::optional<Signature>> StageCompiler::earliestSignature(const std::string &entry) {
  const int first = TRY(firstStageDefining(trace_, entry));
  if (first == 0)
    return std::nullopt;
  for (int stage = first; stage <= std::max(first, request_.stage); ++stage) {
    for (const Side side : {Side::Before, Side::After}) {
      // Only the first stage's input, where the log shows it, is not another stage's result.
      if (side == Side::Before && stage != first)
        continue;
      const Entries found = entriesAt(stage, side);
      if (!found && found.error().kind == ErrorKind::Unsupported)
        continue;
      if (std::optional<Signature> signature = named(TRY(found), entry))
        return signature;
    }
  }
  return std::nullopt;
}

Result<std::vector<Signature>> StageCompiler::entries() {
  std::vector<Signature> signatures = TRY(entriesAt(request_.stage, request_.side));
  for (Signature &signature : signatures)
    signature = TRY(earliestSignature(signature.entry)).value_or(signature);
  return signatures;
}

Result<Signature> StageCompiler::chooseEntry() {
  TRY(trace_.stage(request_.stage));
  const std::string wanted = request_.entry.substr(request_.entry.starts_with('@') ? 1 : 0);
  if (!wanted.empty())
    if (std::optional<Signature> signature = TRY(earliestSignature(wanted)))
      return *signature;

  const std::vector<Signature> found = TRY(entriesAt(request_.stage, request_.side));
  if (found.empty())
    return fail(ErrorKind::Unsupported,
                "stage {} has no function, kernel or dispatch to start from", request_.stage);
  if (wanted.empty() && found.size() > 1)
    return fail(ErrorKind::BadInput, "stage {} has {} entries; choose one with --entry: {}",
                request_.stage, found.size(), listNames(found));
  if (wanted.empty())
    return TRY(earliestSignature(found[0].entry)).value_or(found[0]);
  if (std::optional<Signature> signature = named(found, wanted))
    return *signature;
  return fail(ErrorKind::BadInput, "stage {} has no entry named {}; it has: {}", request_.stage,
              wanted, listNames(found));
}

Result<Bundle> StageCompiler::compile(const Signature &signature) {
  const ReplayModule module =
      TRY(replayModule(trace_, request_.stage, request_.side, signature.entry));
  Bundle bundle = TRY(workers_.compile(module.text, signature, request_.architecture));
  for (const std::string &symbol : module.borrowedSymbols)
    bundle.approximations.push_back(
        fmt::format("no dump has shown @{} by this stage, so it comes from a later one "
                    "(--mlir-print-ir-module-scope would show it)",
                    symbol));
  return bundle;
}

} // namespace irscope
