#include "ui/MainWindow.h"
#include "ui/common/FlatStyle.h"
#include "ui/common/Theme.h"

#include <QApplication>
#include <QCommandLineParser>

int main(int argc, char **argv) {
  const QApplication application(argc, argv);
  QApplication::setOrganizationName("irscope");
  QApplication::setApplicationName("irscope-gui");
  QApplication::setApplicationVersion(IRSCOPE_VERSION);

  QCommandLineParser parser;
  parser.setApplicationDescription("Shows what each compiler pass changed, and runs any stage.");
  parser.addHelpOption();
  parser.addVersionOption();
  parser.addPositionalArgument("log", "A compiler's log, or a trace.", "[LOG]");
  parser.process(application);
  const QStringList logs = parser.positionalArguments();
  if (logs.size() > 1) {
    qCritical("irscope-gui: a window opens one log; start another for each further one");
    return 2;
  }

  QApplication::setStyle(irscope::ui::makeFlatStyle());
  irscope::ui::chooseTheme(irscope::ui::savedTheme());
  irscope::ui::MainWindow window;
  window.show();
  if (!logs.empty())
    window.openLog(logs.front());
  return QApplication::exec();
}
