#include "core/support/Files.h"
#include "core/support/ForkServer.h"
#include "core/support/Text.h"
#include "replay/compile/Dependencies.h"
#include "replay/compile/ElidedConstants.h"
#include "replay/compile/FrontEnds.h"
#include "replay/compile/PassClasses.h"
#include "replay/compile/Reprint.h"
#include "replay/compile/UsedPasses.h"
#include "replay/compile/iree/opt/IreeOpt.h"
#include "replay/compile/nvptx/ShippedCode.h"
#include "replay/compile/probes/ProbeScope.h"
#include "replay/compile/triton/TritonProcess.h"
#include "replay/compile/upstream/UpstreamFrontEnd.h"
#include "replay/run/ptx/Toolkit.h"

#include <CLI/CLI.hpp>
#include <llvm/Config/llvm-config.h>
#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/JSON.h>

#include <cstdio>
#include <cstdlib>

namespace irscope {
namespace {

Result<std::string> entries(const std::string &stageFile, bool all) {
  const std::string stage = TRY(readFile(stageFile));
  const FrontEnd &frontEnd = frontEndFor(stage);
  const auto find = all && frontEnd.findAllEntries ? frontEnd.findAllEntries : frontEnd.findEntries;
  return encodeSignatures(TRY(find(stage)));
}

struct BundleOptions {
  std::string signatureFile;
  std::string contextFile;
  std::string constantsFile;
  std::string probesFile;
  std::string architecture;
  std::string grid;
  std::string block;
  std::string sharedBytes;
  bool anyLaunch = false;
  bool noMapping = false;
  bool keepsCalls = false;
  Instrumentation instrumentation = Instrumentation::None;
};

Result<std::string> bundle(const std::string &stageFile, const BundleOptions &options) {
  LaunchOptions launch = TRY(parseLaunchOptions(options.grid, options.block, options.sharedBytes));
  launch.required = !options.anyLaunch;
  launch.mapsLoops = !options.noMapping;
  const std::string stage = TRY(readFile(stageFile));
  const std::vector<Signature> signatures =
      TRY(decodeSignatures(TRY(readFile(options.signatureFile))));
  if (signatures.size() != 1)
    return fail(ErrorKind::BadInput,
                "{} holds {} signatures: keep only that of the entry to compile",
                options.signatureFile, signatures.size());
  if (!signatures.front().refusal.empty())
    return fail(ErrorKind::Unsupported, "{}", signatures.front().refusal);
  const std::string context = options.contextFile.empty() ? "" : TRY(readFile(options.contextFile));
  const SuppliedConstantsScope constants(
      options.constantsFile.empty() ? std::vector<SuppliedConstant>()
                                    : TRY(decodeConstants(TRY(readFile(options.constantsFile)))));
  const ProbeScope probes(options.probesFile.empty()
                              ? std::vector<ProbeRequest>()
                              : TRY(decodeProbeRequests(TRY(readFile(options.probesFile)))));
  return encodeBundle(TRY(probes.finish(TRY(recordUsedPasses([&] {
    return frontEndFor(context.empty() ? stage : context)
        .compile(stage, {signatures.front(), options.architecture, launch, options.instrumentation,
                         context, /*convention=*/{}, options.keepsCalls});
  })))));
}

Result<std::string> layOut(const std::string &stageFile, const std::string &callFile) {
  const std::string stage = TRY(readFile(stageFile));
  const KeptCalls kept = TRY(decodeKeptCalls(TRY(readFile(callFile))));
  const FrontEnd &frontEnd = frontEndFor(stage);
  if (kept.calls.empty() || frontEnd.layOut == nullptr)
    return fail(ErrorKind::Unsupported, "the stage has no dispatch for that call");
  return encodeCallLayout(TRY(frontEnd.layOut(stage, kept.calls.front())));
}

struct ShipOptions {
  std::string bundleFile;
  std::vector<std::string> ptxFiles;
  std::vector<std::string> names;
  size_t count = 1;
};

Result<std::string> ship(const ShipOptions &options) {
  std::vector<KernelModule> shipped;
  shipped.reserve(options.ptxFiles.size());
  for (const std::string &file : options.ptxFiles)
    shipped.push_back({shipped.size() < options.names.size() ? options.names[shipped.size()] : "",
                       TRY(readFile(file))});
  return encodeBundle(TRY(withShippedCode(TRY(decodeBundle(TRY(readFile(options.bundleFile)))),
                                          shipped, options.count)));
}

Result<std::string> reprint(const std::string &file, const std::string &form) {
  const std::string text = TRY(readFile(file));
  return form == "llvm" ? reprintLlvm(text) : reprintMlir(text, form == "generic");
}

std::string about() {
  const auto pathOrNull = [](const std::optional<std::filesystem::path> &path) {
    return path ? llvm::json::Value(llvm::json::fixUTF8(path->string())) : nullptr;
  };
  const llvm::json::Value found = llvm::json::Object{{"llvm", LLVM_VERSION_STRING},
                                                     {"libdevice", pathOrNull(findLibdevice())},
                                                     {"ptxas", pathOrNull(findPtxas())},
                                                     {"olderMlir", olderMlirVersions()},
                                                     {"ireeOpt", pathOrNull(iree::findIreeOpt())}};
  std::string text;
  llvm::raw_string_ostream(text) << found;
  return text + '\n';
}

std::string dependencies() {
  std::string lines;
  for (const std::string &path : compilerDependencies())
    lines += path + '\n';
  return lines;
}

int report(const Error &error) {
  fmt::print(stderr, "{}\n", printable(error.message));
  return exitStatus(error.kind);
}

/// LLVM reports what it cannot compile, an intrinsic of another target say, as a fatal error.
void exitUnsupported(void * /*context*/, const char *reason, bool /*wantsCrashReport*/) {
  const std::string_view text = reason;
  std::_Exit(report({ErrorKind::Unsupported,
                     fmt::format("LLVM cannot compile the stage: {}",
                                 text.substr(0, std::min<size_t>(text.find('\n'), 240)))}));
}

int run(const std::vector<std::string> &arguments) {
  CLI::App app("Compiles one stage of a compiler's log into a bundle for irscope-run.");
  app.footer("`serve [--triton]` stays, and forks for each command that irscope sends it.");
  app.require_subcommand(1);
  std::string stageFile;
  bool all = false;
  BundleOptions options;
  CLI::App *entriesCommand =
      app.add_subcommand("entries", "Print the signatures of the stage's entries as JSON");
  CLI::App *bundleCommand = app.add_subcommand("bundle", "Write the bundle to standard output");
  app.add_subcommand("about", "Print LLVM's version and what was found of the CUDA Toolkit");
  CLI::App *dependenciesCommand =
      app.add_subcommand("dependencies", "Print the files and folders that bundles depend on");
  std::string form;
  CLI::App *printCommand = app.add_subcommand("print", "Parse the IR and print it as a dump would");
  printCommand->add_option("--form", form, "custom or generic for MLIR, or llvm");
  CLI::App *namesCommand =
      app.add_subcommand("pass-names", "Print the name that opt has for each of LLVM's passes");
  namesCommand->add_option("CLASSES", stageFile, "A file with one class a line")->required();
  std::string callFile;
  CLI::App *layOutCommand =
      app.add_subcommand("lay-out", "Print how a dispatch takes the arguments of a kept call");
  layOutCommand->add_option("--call", callFile, "As a run keeps it")->required();
  for (CLI::App *command : {entriesCommand, bundleCommand, printCommand, layOutCommand})
    command->add_option("STAGE", stageFile, "A file that holds a whole module")->required();
  entriesCommand->add_flag("--all", all, "Also those that run only when asked for by name");
  bundleCommand
      ->add_option("--signature", options.signatureFile, "One signature, as `entries` prints it")
      ->required();
  bundleCommand->add_option("--context", options.contextFile, "States what the stage does not");
  bundleCommand->add_option("--constants", options.constantsFile, "Data that the stage only names");
  bundleCommand->add_option("--probes", options.probesFile, "The lines to look into, as JSON");
  bundleCommand->add_flag("--keep-calls", options.keepsCalls, "Keep what each dispatch is given");
  bundleCommand->add_option("--arch", options.architecture, "The target, such as sm_80");
  bundleCommand->add_option("--grid", options.grid, "X,Y,Z for a bare kernel");
  bundleCommand->add_option("--block", options.block, "X,Y,Z for a bare kernel");
  bundleCommand->add_option("--shared-bytes", options.sharedBytes, "Its dynamic shared memory");
  bundleCommand->add_flag("--any-launch", options.anyLaunch, "Take any size for those not given");
  bundleCommand->add_flag("--no-mapping", options.noMapping, "Leave parallel loops on the host");
  std::map<std::string, Instrumentation> instrumentations;
  for (const std::string_view name : instrumentationNames)
    instrumentations.emplace(name, static_cast<Instrumentation>(instrumentations.size()));
  bundleCommand->add_option("--instrument", options.instrumentation, "What to add to the code")
      ->transform(CLI::CheckedTransformer(instrumentations));
  ShipOptions shipping;
  CLI::App *shipCommand =
      app.add_subcommand("ship", "Write a bundle again, with shipped PTX in place of its code");
  shipCommand->add_option("BUNDLE", shipping.bundleFile, "As `bundle` writes it")->required();
  shipCommand->add_option("--ptx", shipping.ptxFiles, "A file for each module")->required();
  shipCommand->add_option("--name", shipping.names, "The gpu.module of each");
  shipCommand->add_option("--count", shipping.count, "How many of them to put in");
  try {
    app.parse(std::vector(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::ParseError &error) {
    return app.exit(error) == 0 ? 0 : exitStatus(ErrorKind::BadInput);
  }

  llvm::install_fatal_error_handler(exitUnsupported);
  const Result<std::string> output = *entriesCommand        ? entries(stageFile, all)
                                     : *printCommand        ? reprint(stageFile, form)
                                     : *bundleCommand       ? bundle(stageFile, options)
                                     : *layOutCommand       ? layOut(stageFile, callFile)
                                     : *shipCommand         ? ship(shipping)
                                     : *namesCommand        ? readFile(stageFile).map(namePasses)
                                     : *dependenciesCommand ? dependencies()
                                                            : about();
  if (!output)
    return report(output.error());
  if (std::fwrite(output->data(), 1, output->size(), stdout) != output->size() ||
      std::fflush(stdout) != 0)
    return report({ErrorKind::Environment, "cannot write to standard output"});
  return 0;
}

int serve(bool withTriton) {
  if (withTriton)
    triton::keepPythonReady();
  const std::optional<std::vector<std::string>> arguments = serveForks();
  const int status = arguments ? run(*arguments) : 0;
  // What the server holds is not for a run to tear down.
  std::fflush(nullptr);
  std::_Exit(status);
}

} // namespace
} // namespace irscope

int main(int argc, char **argv) {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  return !arguments.empty() && arguments.front() == "serve"
             ? irscope::serve(arguments.back() == "--triton")
             : irscope::run(arguments);
}
