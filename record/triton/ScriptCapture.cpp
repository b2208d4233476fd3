#include "record/triton/ScriptCapture.h"

#include "core/support/Files.h"
#include "record/triton/EmulatorServer.h"
#include "record/triton/Spool.h"

#include <QDir>
#include <QTemporaryDir>
#include <re2/re2.h>

#include <cstdlib>

namespace irscope {
namespace {

namespace fs = std::filesystem;

struct PythonModule {
  std::string_view path;
  std::string_view text;
};

constexpr PythonModule pythonModules[] = {
#include "PythonModules.inc"
};

Result<int> capabilityOf(const std::string &architecture) {
  // The oldest that current Triton supports, and the one whose instructions the emulator has.
  int capability = 80;
  if (!architecture.empty() && !RE2::FullMatch(architecture, R"(sm_(\d{2,3})[af]?)", &capability))
    return fail(ErrorKind::BadInput, "--arch {}: name a GPU as in sm_80", architecture);
  return capability;
}

class PythonCapture final : public ScriptCapture {
public:
  explicit PythonCapture(const RecordOptions &options) : options_(options) {}

  Result<void> start() {
    if (!temporary_.isValid())
      return fail(ErrorKind::Environment, "cannot make a folder in {}: {}",
                  QDir::tempPath().toStdString(), temporary_.errorString().toStdString());
    folder_ = fs::absolute(temporary_.path().toStdString());
    TRY(prepareSpool(folder_, options_, TRY(capabilityOf(options_.architecture))));
    for (const PythonModule &each : pythonModules) {
      const fs::path file = moduleFolder() / each.path;
      std::error_code reportedBelow;
      fs::create_directories(file.parent_path(), reportedBelow);
      TRY(writeFile(file, each.text));
    }
    server_ = TRY(EmulatorServer::start(folder_, options_.programFolder));
    return {};
  }

  std::vector<std::string> command() const override {
    constexpr std::string_view assignment = "PYTHONPATH=";
    std::vector<std::string> words = options_.command;
    for (std::string &word : words)
      if (fs::path(words.front()).filename() == "env" && word.starts_with(assignment))
        word.insert(assignment.size(), moduleFolder().string() + (word == assignment ? "" : ":"));
    return words;
  }

  fs::path moduleFolder() const override { return folder_ / "python"; }

  std::map<std::string, std::string> environment() const override {
    std::string path = moduleFolder();
    if (const char *usersPath = std::getenv("PYTHONPATH"); usersPath != nullptr && *usersPath != 0)
      path.append(":").append(usersPath);
    return {{"PYTHONPATH", path},
            // A hit in inductor's cache would skip compiles and autotuning.
            {"TORCHINDUCTOR_CACHE_DIR", folder_ / "inductor"}};
  }

  Result<void> deliver(RecordingSink &sink, std::string_view errors) override {
    server_.reset();
    return deliverSpool(folder_, options_, sink, errors);
  }

private:
  const RecordOptions &options_;
  QTemporaryDir temporary_{QDir::tempPath() + "/irscope-script-XXXXXX"};
  fs::path folder_;
  std::unique_ptr<EmulatorServer> server_;
};

} // namespace

Result<std::unique_ptr<ScriptCapture>> ScriptCapture::prepare(const RecordOptions &options) {
  auto capture = std::make_unique<PythonCapture>(options);
  TRY(capture->start());
  return capture;
}

} // namespace irscope
