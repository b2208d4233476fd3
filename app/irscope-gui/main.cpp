#include "ui/MainWindow.h"
#include "ui/common/FlatStyle.h"
#include "ui/common/Theme.h"

#include <QApplication>
#include <QCommandLineParser>
#include <QIcon>

int main(int argc, char **argv) {
  const QApplication application(argc, argv);
  QApplication::setOrganizationName("irscope");
  QApplication::setApplicationName("irscope-gui");
  QApplication::setDesktopFileName("irscope-gui");
  QApplication::setWindowIcon(QIcon::fromTheme("irscope"));
  QApplication::setApplicationVersion(IRSCOPE_VERSION);

  QCommandLineParser parser;
  parser.setApplicationDescription("Shows what each compiler pass changed, and runs any stage.");
  parser.addHelpOption();
  parser.addVersionOption();
  parser.addPositionalArgument("log", "A compiler's log, or a trace.", "[LOG]");
  parser.addPositionalArgument("other", "Another, to compare it with.", "[OTHER]");
  parser.addOptions({{"input", "The IR that the compiler started from, as stage 0.", "FILE"},
                     {"follow", "Read the log again whenever it has grown."}});
  parser.process(application);
  const QStringList logs = parser.positionalArguments();
  if (logs.size() > 2 || (logs.empty() && parser.isSet("input"))) {
    qCritical("irscope-gui: expected [LOG [OTHER] [--input FILE]]");
    return 2;
  }

  QApplication::setStyle(irscope::ui::makeFlatStyle());
  irscope::ui::chooseTheme(irscope::ui::savedTheme());
  irscope::ui::MainWindow window;
  window.show();
  window.setFollowing(parser.isSet("follow"));
  if (!logs.empty())
    window.openLog({logs.front(), parser.value("input")}, logs.value(1));
  return QApplication::exec();
}
