#include "actions/replay/PtxAction.h"
#include "app/irscope/Console.h"
#include "app/irscope/commands/Commands.h"
#include "app/irscope/commands/StageOptions.h"

namespace irscope {
namespace {

void print(const std::vector<KernelModule> &modules) {
  for (const KernelModule &module : modules) {
    if (modules.size() > 1)
      printText(fmt::format("// -----// module {} //----- //\n", module.name));
    printText(module.ptx);
  }
}

class PtxCommand : public Command {
public:
  std::string name() const override { return "ptx"; }
  std::string summary() const override { return "Compile a stage and print its kernels"; }

  std::vector<Option> options() override {
    std::vector<Option> all = stage_.options();
    all.push_back({"--module", &module_, "Print only this module, ready for ptxas"});
    all.push_back({"--host", &host_, "Print the host part instead, which irscope interprets"});
    all.push_back({"--interleave", &interleaves_,
                   "Show each operation, and its line of the source, above its instructions"});
    return all;
  }

  Result<Status> run() override {
    if (host_ && !module_.empty())
      return fail(ErrorKind::BadInput, "give either --host or --module");
    const PtxRequest request{.compile = TRY(stage_.checkedRequest()),
                             .module = module_,
                             .host = host_,
                             .interleaves = interleaves_};
    const auto [report, status, caveats] =
        TRY(compileToPtx(TRY(stage_.trace.open()).trace(), request));
    printCaveats(caveats);
    if (stage_.json)
      printJson(toJson(report));
    else
      print(report.modules);
    return status;
  }

private:
  StageOptions stage_;
  std::string module_;
  bool host_ = false;
  bool interleaves_ = false;
};

} // namespace

std::unique_ptr<Command> makePtxCommand() {
  return std::make_unique<PtxCommand>();
}

} // namespace irscope
