// Writes the seeds of the PTX, `.npy` and bundle fuzzers into a folder, from the emulator's own
// test cases.

#include "replay/bundle/Container.h"
#include "replay/bundle/Npy.h"
#include "tests/replay/run/support/KernelCases.h"
#include "tests/replay/run/support/Kernels.h"
#include "tests/support/Expect.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <regex>
#include <set>

namespace irscope::test {
namespace {

/// A long seed is seldom changed where it matters.
constexpr size_t maxSeedBytes = 8192;

class Seeds {
public:
  explicit Seeds(std::filesystem::path folder) : folder_(std::move(folder)) {}

  void add(std::string_view fuzzer, const std::string &bytes) {
    if (bytes.size() > maxSeedBytes || !added_.insert(bytes).second)
      return;
    std::filesystem::create_directories(folder_ / fuzzer);
    std::ofstream(folder_ / fuzzer / fmt::format("seed{}", added_.size()), std::ios::binary)
        << bytes;
  }

  /// As it is, and in the form that BundleFuzzer.cpp packs.
  void addContainer(const std::string &bytes) {
    const Container container = must(unpackContainer(bytes, "seed"));
    std::string contents(container.manifest);
    for (const std::string_view blob : container.blobs) {
      std::string part(blob);
      std::ranges::replace(part, '\0', '\1');
      contents += '\0' + part;
    }
    add("bundle", bytes);
    add("bundle", contents);
  }

private:
  std::filesystem::path folder_;
  std::set<std::string> added_;
};

/// A kernel with one statement of a table's, and the declarations of its registers.
std::string kernelOf(const std::string &statement, const std::string &table) {
  static const std::regex name(R"(%v\d+)");
  std::set<std::string> declarations;
  for (std::sregex_iterator found(statement.begin(), statement.end(), name), end; found != end;
       ++found) {
    const size_t last = table.find(found->str() + ';') + found->length();
    const size_t first = table.rfind('\n', last) + 1;
    declarations.insert(table.substr(first, last + 1 - first));
  }
  return kernelAround(fmt::format("{}\n{}", fmt::join(declarations, "\n"), statement));
}

void addCases(Seeds &seeds) {
  std::set<std::string> instructions;
  for (const KernelCase &known : kernelCases()) {
    seeds.add("ptx", known.job.bundle.hostPtx);
    for (const KernelModule &module : known.job.bundle.modules)
      seeds.add("ptx", module.ptx);
    for (const auto &[position, statement] : known.statements)
      if (instructions.insert(statement.substr(0, statement.find(' '))).second)
        seeds.add("ptx", kernelOf(statement, known.job.bundle.modules.front().ptx));
  }
}

void addData(Seeds &seeds) {
  const Array array{ElementType::F16, {2, 3}, std::vector(12, std::byte{0x3C})};
  const std::string file = encodeNpy(array);
  seeds.add("npy", file);
  for (const auto &[from, to] : {std::pair<std::string_view, std::string_view>{"False", "True "},
                                 {"<f2", ">i2"},
                                 {"<f2", "|V2"},
                                 {"<f2", "|b1"},
                                 {"2, 3", "    "}})
    seeds.add("npy", std::string(file).replace(file.find(from), from.size(), to));

  const Signature signature{
      "f", {{ParameterKind::Buffer, array.type, array.shape}}, {{.type = ElementType::I1}}};
  const Bundle bundle{.signature = signature,
                      .hostPtx = "host",
                      .modules = {{"m", "kernels"}},
                      .constants = {{"c", array.bytes}},
                      .caveats = {{CaveatKind::Dropped, "a fence", {"fence"}}},
                      .warnings = {"w"},
                      .loweringPasses = {"cse"}};
  seeds.add("bundle", encodeSignatures({signature}));
  seeds.addContainer(encodeBundle(bundle));
  seeds.addContainer(encodeJob({bundle, {array}}));
  seeds.addContainer(encodeOutcome({.error = Error{ErrorKind::Fault, "e"},
                                    .launches = {{"m", "k"}},
                                    .arguments = {array, std::nullopt},
                                    .results = {array},
                                    .work = WorkCounts()}));
}

} // namespace
} // namespace irscope::test

int main(int argc, char **argv) {
  if (argc != 2) {
    fmt::print(stderr, "usage: replay_seeds FOLDER\n");
    return 2;
  }
  irscope::test::Seeds seeds(argv[1]);
  irscope::test::addCases(seeds);
  irscope::test::addData(seeds);
  return 0;
}
