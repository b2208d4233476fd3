#include "ui/WelcomePage.h"

#include "ui/common/PlainText.h"
#include "ui/common/Theme.h"

#include <QAction>
#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>

namespace irscope::ui {
namespace {

QLabel *heading(const QString &text, qreal scale) {
  QLabel *label = plainLabel(text);
  label->setFont(emphasized(label->font(), scale));
  return label;
}

QLabel *aside(const QString &text) {
  QLabel *label = plainLabel(text);
  label->setForegroundRole(QPalette::PlaceholderText);
  return label;
}

QLabel *command(const QString &text) {
  QLabel *label = plainLabel(text);
  label->setFont(codeFont());
  label->setTextInteractionFlags(Qt::TextSelectableByMouse);
  label->setAutoFillBackground(true);
  label->setBackgroundRole(QPalette::Base);
  label->setFrameShape(QFrame::StyledPanel);
  label->setMargin(10);
  return label;
}

} // namespace

QWidget *makeWelcomePage(QAction *open) {
  auto *button = new QPushButton("Open a Log…");
  button->setMinimumSize(button->sizeHint() + QSize(32, 10));
  QObject::connect(button, &QPushButton::clicked, open, &QAction::trigger);
  auto *opening = new QHBoxLayout;
  opening->setSpacing(12);
  opening->addWidget(button);
  opening->addWidget(aside("or drop a log or a trace on this window"), 1);

  auto *column = new QVBoxLayout;
  column->setSpacing(8);
  column->addStretch(2);
  column->addWidget(heading("irscope", 2.8));
  column->addWidget(aside("See what each compiler pass changed, and run the IR at any stage."));
  column->addSpacing(14);
  column->addLayout(opening);
  column->addSpacing(26);
  column->addWidget(heading("Make a log", 1.2));
  column->addWidget(plainLabel("With mlir-opt, or any tool that is built on MLIR's pass manager:"));
  column->addWidget(
      command("mlir-opt in.mlir <your passes> \\\n"
              "    --mlir-print-ir-after-all --mlir-disable-threading 2> passes.log"));
  column->addSpacing(4);
  column->addWidget(plainLabel("With IREE:"));
  column->addWidget(
      command("iree-compile in.mlir <your flags> -o out.vmfb \\\n"
              "    --mlir-print-ir-after-all --mlir-disable-threading 2> passes.log"));
  column->addSpacing(4);
  column->addWidget(aside("Or start with one of the logs in irscope's sample_dumps folder."));
  column->addStretch(3);

  auto *page = new QWidget;
  auto *centered = new QHBoxLayout(page);
  centered->addStretch();
  centered->addLayout(column);
  centered->addStretch();
  return page;
}

} // namespace irscope::ui
