#include "app/irscope/Console.h"
#include "app/irscope/commands/Commands.h"
#include "app/irscope/commands/StageOptions.h"

#include <nlohmann/json.hpp>

namespace irscope {
namespace {

class PtxCommand : public Command {
public:
  std::string name() const override { return "ptx"; }
  std::string summary() const override { return "Compile a stage and print its kernels"; }

  std::vector<Option> options() override {
    std::vector<Option> all = stage_.options();
    all.push_back({"--module", &module_, "Print only this module, ready for ptxas"});
    all.push_back({"--host", &host_, "Print the host part instead, which irscope interprets"});
    return all;
  }

  Result<int> run() override {
    if (host_ && !module_.empty())
      return fail(ErrorKind::BadInput, "give either --host or --module");
    const CompileRequest request = TRY(stage_.checkedRequest());
    const Bundle bundle = TRY(compile(*TRY(stage_.trace.open()), request));
    const std::vector<KernelModule> modules = TRY(select(bundle));

    printCaveats(bundle);
    if (modules.empty())
      printWarning("the stage has no kernels: all of its work is host code, which --host prints");

    if (stage_.json) {
      printJson(toJson(bundle, modules));
      return 0;
    }
    for (const KernelModule &module : modules) {
      if (modules.size() > 1)
        printText(fmt::format("// -----// module {} //----- //\n", module.name));
      printText(module.ptx);
    }
    return 0;
  }

private:
  /// Where no entry is named, the kernels of all of them.
  Result<Bundle> compile(const Trace &trace, CompileRequest request) const {
    Result<Bundle> only = compileStage(trace, request);
    if (only || only.error().kind != ErrorKind::BadInput || !request.entry.empty() || host_)
      return only;
    Bundle all;
    for (const Signature &entry : TRY(findEntries(trace, request))) {
      request.entry = entry.entry;
      Bundle one = TRY(compileStage(trace, request));
      all.architecture = std::max(all.architecture, one.architecture);
      for (KernelModule &module : one.modules)
        if (std::ranges::count(all.modules, module.ptx, &KernelModule::ptx) == 0)
          all.modules.push_back(std::move(module));
      std::ranges::move(one.warnings, std::back_inserter(all.warnings));
      std::ranges::move(one.caveats, std::back_inserter(all.caveats));
    }
    return all;
  }

  Result<std::vector<KernelModule>> select(const Bundle &bundle) const {
    if (host_)
      return std::vector<KernelModule>{{"host", bundle.hostPtx}};
    if (module_.empty())
      return bundle.modules;
    std::string names;
    for (const KernelModule &module : bundle.modules) {
      if (module.name == module_)
        return std::vector{module};
      names += (names.empty() ? "" : ", ") + module.name;
    }
    return fail(ErrorKind::BadInput, "the stage has no module named {}; it has: {}", module_,
                names.empty() ? "none" : names);
  }

  Json toJson(const Bundle &bundle, const std::vector<KernelModule> &modules) const {
    Json listed = Json::array();
    for (const KernelModule &module : modules)
      listed.push_back({{"name", module.name}, {"ptx", module.ptx}});
    return {{"stage", stage_.request.stage},
            {"entry", stringOrNull(bundle.signature.entry)},
            {"architecture",
             bundle.architecture > 0 ? Json(fmt::format("sm_{}", bundle.architecture)) : Json()},
            {"fidelity", bundle.caveats.empty() ? "exact" : "approximate"},
            {"approximations", messagesOf(bundle.caveats)},
            {"warnings", bundle.warnings},
            {"modules", listed}};
  }

  StageOptions stage_;
  std::string module_;
  bool host_ = false;
};

} // namespace

std::unique_ptr<Command> makePtxCommand() {
  return std::make_unique<PtxCommand>();
}

} // namespace irscope
