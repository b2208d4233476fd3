#include "record/triton/Spool.h"

#include "core/ir/Crashes.h"
#include "core/ir/ptx/ShippedPtx.h"
#include "core/support/Files.h"
#include "core/support/RecordedPrograms.h"
#include "core/support/Text.h"
#include "record/triton/LaunchJson.h"

#include <QFile>
#include <nlohmann/json.hpp>

#include <fstream>
#include <set>

namespace irscope {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

constexpr std::string_view launchLimitWarning =
    "past the limit of --launches, the trace lacks launches of these kernels";

std::set<fs::path> entriesOf(const fs::path &folder) {
  return {fs::directory_iterator(folder), {}};
}

/// Null where the process died before it wrote the file.
json readJson(const fs::path &file) {
  return json::parse(readFile(file).value_or("null"));
}

/// The lines of the last crash report, and none of the script's own.
std::string lastCrashIn(std::string_view errors) {
  std::string report;
  bool isWithin = false;
  for (const std::string_view line : splitLines(errors)) {
    if (!isWithin && startsCrash(line))
      report.clear();
    isWithin = isWithin ? continuesCrash(line) : startsCrash(line);
    if (isWithin)
      report.append(line).push_back('\n');
  }
  return report;
}

class Delivery {
public:
  Delivery(const fs::path &folder, const RecordOptions &options, RecordingSink &sink)
      : folder_(folder), options_(options), sink_(sink) {}

  Result<void> run(std::string_view errors) {
    addCompiler();
    for (const fs::path &compile : entriesOf(folder_ / "compiles"))
      TRY(addCompile(compile, errors));
    TRY(addLaunches());
    addWarnings();
    return {};
  }

private:
  void addCompiler() {
    const json facts = readJson(folder_ / "compiler.json");
    if (facts.is_null())
      return;
    sink_.describeCompiler(facts.at("version"), facts.at("settings"));
    if (const Result<void> kept = rememberProgram("python", facts.at("python")); !kept)
      sink_.addWarning("a replay will need TRITON_PYTHON: " + kept.error().message);
  }

  Result<void> addFile(const fs::path &path) {
    std::ifstream file(path, std::ios::binary);
    std::string chunk(1 << 20, '\0');
    while (file.read(chunk.data(), std::ssize(chunk)).gcount() > 0)
      TRY(sink_.addLog(std::string_view(chunk).substr(0, file.gcount())));
    return {};
  }

  Result<void> addCompile(const fs::path &compile, std::string_view errors) {
    const json facts = readJson(compile / "compile.json");
    const std::string heldBack = readFile(compile / "errors").value_or("");
    if (!heldBack.empty() && options_.onErrors)
      options_.onErrors(heldBack);
    // A hit in the recording's own cache.
    if (facts.is_null() || (facts.at("end") == "compiled" && !facts.at("ranPasses")))
      return {};

    const std::string kernel = facts.at("kernel");
    const int compilation = TRY(sink_.beginCompilation());
    compilations_[compile.filename()] = compilation;
    if (facts.contains("hash"))
      compilations_[facts.at("hash")] = compilation;
    TRY(addFile(compile / "log"));
    if (facts.contains("error"))
      TRY(sink_.addLog(fmt::format("error: {}\n", facts.at("error").get<std::string>())));
    if (facts.at("end") == "interrupted")
      warnings_["the compiles of these kernels were interrupted"].insert(kernel);
    if (facts.value("end", "").empty())
      return addDeath(compile, kernel, heldBack.empty() ? lastCrashIn(errors) : heldBack);
    if (const Result<std::string> ptx = readFile(compile / "ptx"))
      TRY(sink_.addLog(fmt::format("{}{}\n{}", shippedPtxHeader, trim(*ptx), shippedPtxEnd)));
    return {};
  }

  Result<void> addDeath(const fs::path &compile, const std::string &kernel,
                        const std::string &report) {
    if (fs::exists(compile / "running")) {
      TRY(addRunningDumps(compile / "running"));
      warnings_["Triton's last few KiB of dumps are lost, so a later pass may have been running "
                "when the process ended in the compiles of these kernels"]
          .insert(kernel);
    }
    TRY(sink_.addLog("\n" + report + "\n"));
    if (lastCrashIn(report).empty())
      TRY(sink_.addLog(fmt::format("error: the process ended while it compiled {}\n", kernel)));
    return {};
  }

  /// What comes before the first header is padding; see dumps.py.
  Result<void> addRunningDumps(const fs::path &path) {
    std::ifstream file(path, std::ios::binary);
    bool hasBegun = false;
    for (std::string line; std::getline(file, line);) {
      hasBegun |= line.starts_with("// -----// IR Dump");
      if (hasBegun)
        TRY(sink_.addLog(line + '\n'));
    }
    return {};
  }

  Result<TensorId> addTensor(const std::string &name) {
    if (name.empty() || tensors_.contains(name))
      return name.empty() ? 0 : tensors_.at(name);
    QFile file(folder_ / "tensors" / name);
    const uchar *bytes = file.open(QFile::ReadOnly) ? file.map(0, file.size()) : nullptr;
    if (bytes == nullptr && (!file.isOpen() || file.size() > 0))
      return fail(ErrorKind::Environment, "cannot read {}: {}", file.fileName().toStdString(),
                  file.errorString().toStdString());
    return tensors_[name] = TRY(sink_.addTensor(
               {reinterpret_cast<const char *>(bytes), static_cast<size_t>(file.size())}));
  }

  /// Each process has kept to the limit, but several may have launched one compiled kernel.
  std::vector<json> chooseLaunches() {
    std::vector<json> launches;
    std::set<json> forms;
    std::multimap<int, size_t> byRank;
    for (const fs::path &each : entriesOf(folder_ / "launches")) {
      json facts = readJson(each / "launch.json");
      if (facts.is_null())
        continue;
      const auto found =
          compilations_.find(facts.at(facts.value("compile", "").empty() ? "hash" : "compile"));
      if (found == compilations_.end()) {
        warnings_["these kernels were not compiled during the recording, so their launches are "
                  "left out"]
            .insert(facts.at("kernel").get<std::string>());
        continue;
      }
      facts["compilation"] = found->second;
      const bool isNew =
          forms.insert(json::array({found->second, facts.at("grid"), facts.at("arguments")}))
              .second;
      // A launch that did not end comes first, and then one of a new form.
      byRank.emplace(facts.value("device", "").empty() ? 0 : 2 - static_cast<int>(isNew),
                     launches.size());
      launches.push_back(std::move(facts));
    }
    std::map<int, int> counts;
    for (const auto &[rank, position] : byRank) {
      json &facts = launches[position];
      if (++counts[facts.at("compilation")] > options_.launchesPerKernel) {
        warnings_[std::string(launchLimitWarning)].insert(facts.at("kernel").get<std::string>());
        facts = nullptr;
      }
    }
    std::erase_if(launches, std::mem_fn(&json::is_null));
    return launches;
  }

  Result<void> addLaunches() {
    for (const json &facts : chooseLaunches()) {
      RecordedLaunch launch = launchFromJson(facts);
      launch.compilation = facts.at("compilation");
      for (size_t number = 0; number < launch.buffers.size(); ++number) {
        const json &names = facts.at("buffers").at(number);
        LaunchBuffer &buffer = launch.buffers[number];
        buffer.before = TRY(addTensor(names.value("before", "")));
        buffer.after = TRY(addTensor(names.value("after", "")));
        buffer.reference = TRY(addTensor(names.value("reference", "")));
      }
      sink_.addLaunch(std::move(launch));
    }
    return {};
  }

  void addWarnings() {
    constexpr size_t mostSubjects = 8;
    for (const fs::path &each : entriesOf(folder_ / "warnings")) {
      const json warning = readJson(each);
      warnings_[warning.at("message")].insert(warning.at("subject").get<std::string>());
    }
    for (auto &[message, subjects] : warnings_) {
      subjects.erase("");
      std::vector<std::string> shown(subjects.begin(), subjects.end());
      if (shown.size() > mostSubjects) {
        shown.resize(mostSubjects);
        shown.push_back(fmt::format("and {} more", subjects.size() - mostSubjects));
      }
      sink_.addWarning(shown.empty() ? message
                                     : fmt::format("{}: {}", message, fmt::join(shown, ", ")));
    }
  }

  const fs::path &folder_;
  const RecordOptions &options_;
  RecordingSink &sink_;
  /// By a compile's name, and by Triton's hash of it.
  std::map<std::string, int> compilations_;
  std::map<std::string, TensorId> tensors_;
  /// The subjects of each message.
  std::map<std::string, std::set<std::string>> warnings_;
};

} // namespace

Result<void> prepareSpool(const fs::path &folder, const RecordOptions &options, int architecture) {
  std::error_code error;
  for (const char *name : {"compiles", "launches", "tensors", "warnings"})
    if (!fs::create_directory(folder / name, error))
      return fail(ErrorKind::Environment, "cannot write to {}: {}", folder.string(),
                  error.message());
  const json settings{{"architecture", architecture},
                      {"launchesPerKernel", options.launchesPerKernel},
                      {"launchLimitWarning", launchLimitWarning},
                      {"tensorBytes", options.tensorBytes},
                      {"interprets", options.interprets}};
  return writeFile(folder / "settings.json", settings.dump());
}

Result<void> deliverSpool(const fs::path &folder, const RecordOptions &options, RecordingSink &sink,
                          std::string_view errors) try {
  return Delivery(folder, options, sink).run(errors);
} catch (const std::exception &error) {
  return fail(ErrorKind::Environment, "what the script left in {} is damaged: {}", folder.string(),
              error.what());
}

} // namespace irscope
