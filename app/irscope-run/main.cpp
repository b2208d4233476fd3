#include "app/irscope-run/Check.h"
#include "app/irscope-run/RunFile.h"
#include "app/irscope-run/ServeSession.h"
#include "core/support/Text.h"
#include "replay/bundle/Numbers.h"
#include "replay/run/devices/Devices.h"

#include <getopt.h>
#include <nlohmann/json.hpp>
#include <unistd.h>

#include <array>
#include <vector>

namespace irscope {
namespace {

constexpr std::string_view usage =
    R"(irscope-run runs compiled stages for irscope, on a GPU or in the PTX emulator.

  irscope-run FILE [--device auto|cuda|cpu] [--timeout SECONDS] [--output FOLDER]
      Runs a file from `irscope bundle`, prints a summary and saves the outputs as .npy files.
  irscope-run [--device auto|cuda|cpu] [--timeout SECONDS] <JOB >OUTCOME
      Runs one job. Its errors are part of the outcome.
  irscope-run serve
      Runs one job after another, for `irscope bisect --jobs`.
  irscope-run devices
      Lists the devices, as JSON.
  irscope-run check FOLDER [--device auto|cuda|cpu] [--output FOLDER]
      Runs each NAME.job, compares it with NAME.expected and prints a table.
      Skips those whose PTX target or version the device cannot run.
      Keeps the outcomes in the output folder, which is ./outputs by default.
)";

Result<void> listDevices() {
  std::FILE *output = claimOutput(STDOUT_FILENO);
  if (!output)
    return fail(ErrorKind::Environment, "standard output is closed");
  nlohmann::ordered_json devices;
  for (const std::string_view name : deviceNames) {
    const Result<std::unique_ptr<Device>> device = openDevice(name);
    nlohmann::ordered_json entry{{"name", name},
                                 {"available", device.has_value()},
                                 {"description", nullptr},
                                 {"reason", nullptr}};
    if (device)
      entry["description"] = (*device)->description();
    else
      entry["reason"] = device.error().message;
    devices["devices"].push_back(std::move(entry));
  }
  fmt::print(output, "{}\n",
             devices.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
  return {};
}

Result<int> runCommand(int argc, char **argv) {
  static constexpr std::array<option, 6> options{{{"device", required_argument, nullptr, 'd'},
                                                  {"output", required_argument, nullptr, 'o'},
                                                  {"timeout", required_argument, nullptr, 't'},
                                                  {"help", no_argument, nullptr, 'h'},
                                                  {"version", no_argument, nullptr, 'v'},
                                                  {}}};
  RunOptions run{"auto"};
  std::string_view outputs;
  for (int letter = 0; (letter = getopt_long(argc, argv, "h", options.data(), nullptr)) != -1;) {
    switch (letter) {
    case 'd':
      run.deviceName = optarg;
      break;
    case 't':
      run.timeoutSeconds = parseNumber<double>(optarg);
      if (!(run.timeoutSeconds > 0))
        return fail(ErrorKind::BadInput, "--timeout {}: expected a number of seconds above 0",
                    optarg);
      break;
    case 'o':
      outputs = optarg;
      break;
    case 'h':
      fmt::print("{}", usage);
      return 0;
    case 'v':
      fmt::print("irscope-run {}\n", IRSCOPE_VERSION);
      return 0;
    default:
      return fail(ErrorKind::BadInput, "try --help");
    }
  }

  const std::vector<std::string_view> words(argv + optind, argv + argc);
  if (words.empty() && !isatty(STDIN_FILENO)) {
    TRY(serveJob(stdin, STDOUT_FILENO, run));
    return 0;
  }
  if (words.size() == 1 && words[0] == "serve") {
    TRY(serveSession());
    return 0;
  }
  if (words.size() == 1 && words[0] == "devices") {
    TRY(listDevices());
    return 0;
  }
  if (words.size() == 1 && words[0] != "check") {
    TRY(runFile(words[0], run, outputs));
    return 0;
  }
  if (words.size() == 2 && words[0] == "check")
    return TRY(checkCases(words[1], outputs.empty() ? "outputs" : outputs, run.deviceName))
               ? 0
               : exitStatus(ErrorKind::Fault);
  return fail(ErrorKind::BadInput,
              "expected a file, a job on standard input, `devices` or `check FOLDER`; try --help");
}

} // namespace
} // namespace irscope

int main(int argc, char **argv) {
  const irscope::Result<int> status = irscope::runCommand(argc, argv);
  std::fflush(nullptr);
  if (!status)
    fmt::print(stderr, "irscope-run: {}\n", irscope::printable(status.error().message));
  // A job that ran out of time is still running.
  _exit(status ? *status : irscope::exitStatus(status.error().kind));
}
