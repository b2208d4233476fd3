#include "app/irscope-run/Check.h"
#include "app/irscope-run/Serve.h"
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

  irscope-run [--device auto|cuda|cpu] <JOB >OUTCOME
      Runs one job. Its errors are part of the outcome.
  irscope-run devices
      Lists the devices, as JSON.
  irscope-run check FOLDER [--device auto|cuda|cpu] [--output FOLDER]
      Runs each NAME.job, compares it with NAME.expected and prints a table.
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
  static constexpr std::array<option, 5> options{{{"device", required_argument, nullptr, 'd'},
                                                  {"output", required_argument, nullptr, 'o'},
                                                  {"help", no_argument, nullptr, 'h'},
                                                  {"version", no_argument, nullptr, 'v'},
                                                  {}}};
  std::string_view device = "auto";
  std::string_view outputs = "outputs";
  for (int letter = 0; (letter = getopt_long(argc, argv, "h", options.data(), nullptr)) != -1;) {
    switch (letter) {
    case 'd':
      device = optarg;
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
    TRY(serveJob(stdin, STDOUT_FILENO, device));
    return 0;
  }
  if (words.size() == 1 && words[0] == "devices") {
    TRY(listDevices());
    return 0;
  }
  if (words.size() == 2 && words[0] == "check")
    return TRY(checkCases(words[1], outputs, device)) ? 0 : exitStatus(ErrorKind::Fault);
  return fail(ErrorKind::BadInput,
              "expected a job on standard input, `devices` or `check FOLDER`; try --help");
}

} // namespace
} // namespace irscope

int main(int argc, char **argv) {
  const irscope::Result<int> status = irscope::runCommand(argc, argv);
  if (status)
    return *status;
  fmt::print(stderr, "irscope-run: {}\n", status.error().message);
  return irscope::exitStatus(status.error().kind);
}
