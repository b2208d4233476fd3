#include "tests/support/Paths.h"
#include "ui/common/FlatStyle.h"

#include <QApplication>
#include <gtest/gtest.h>

namespace irscope::ui {
namespace {

void failOnWarning(QtMsgType type, const QMessageLogContext & /*context*/, const QString &message) {
  // The offscreen platform says this of calls that only a window manager would heed.
  if (type != QtDebugMsg && !message.startsWith("This plugin does not support"))
    ADD_FAILURE() << message.toStdString();
}

/// The one QApplication, with no display and with folders of its own.
class Application : public testing::Environment {
public:
  void SetUp() override {
    home_.emplace();
    qInstallMessageHandler(failOnWarning);
    qputenv("QT_QPA_PLATFORM", "offscreen");
    for (const char *variable : {"XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_RUNTIME_DIR"})
      qputenv(variable, home_->path().c_str());
    application_.emplace(argumentCount_, arguments_.data());
    QApplication::setStyle(makeFlatStyle());
    QApplication::setOrganizationName("irscope");
  }

  void TearDown() override {
    application_.reset();
    home_.reset();
  }

private:
  std::string name_ = "ui_tests";
  int argumentCount_ = 1;
  std::array<char *, 2> arguments_{name_.data(), nullptr};
  std::optional<test::ScratchFolder> home_;
  std::optional<QApplication> application_;
};

const auto *const application = testing::AddGlobalTestEnvironment(new Application);

} // namespace
} // namespace irscope::ui
