#include "ui/replay/ArgumentForm.h"

#include "ui/common/PlainText.h"
#include "ui/common/Theme.h"

#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>

namespace irscope::ui {
namespace {

constexpr const char *valueHelp = "37: a scalar\n"
                                  "64x32xf16: a seeded random array\n"
                                  "64xi32=0..9: one within a range\n"
                                  "64xf32=0: a filled one\n"
                                  "@a.npy: a NumPy file";

QString typeOf(const Parameter &parameter) {
  return parameter.type ? displayText(formatShape(parameter.shape, *parameter.type)) : "pointer";
}

/// Empty where the signature does not settle the value.
QString inferredValue(const Parameter &parameter) {
  if (!parameter.suggestedValue.empty())
    return displayText(parameter.suggestedValue);
  const bool sized =
      !parameter.shape.empty() && std::ranges::count(parameter.shape, dynamicSize) == 0;
  return sized ? typeOf(parameter) : QString();
}

QString promptFor(const Parameter &parameter) {
  if (parameter.kind == ParameterKind::Pointer)
    return "an array, as in 64xf32";
  return typeOf(parameter) + (parameter.shape.empty() ? " value" : ": give sizes");
}

} // namespace

ArgumentForm::ArgumentForm() : layout_(new QFormLayout(this)) {
  layout_->setContentsMargins({});
}

void ArgumentForm::setSignature(const Signature &signature) {
  if (signature == signature_)
    return;
  signature_ = signature;
  fields_.clear();
  while (layout_->rowCount() > 0)
    layout_->removeRow(0);
  for (const Parameter &parameter : signature.arguments) {
    const QString name = QString("arg%1").arg(fields_.size());
    auto *field = new QLineEdit(inferredValue(parameter));
    field->setObjectName(name);
    field->setFont(codeFont());
    field->setPlaceholderText(promptFor(parameter));
    field->setToolTip(plainToolTip(typeOf(parameter) + "\n\n" + valueHelp));
    QLabel *label = plainLabel((name + ' ' + displayText(parameter.role, 20)).trimmed());
    // Lines the fields up with the settings above them.
    label->setMinimumWidth(fontMetrics().horizontalAdvance("Device"));
    layout_->addRow(label, field);
    fields_.push_back(field);
  }
}

std::map<int, std::string> ArgumentForm::values() const {
  std::map<int, std::string> values;
  for (size_t index = 0; index < fields_.size(); ++index) {
    const QString value = fields_[index]->text().trimmed();
    if (!value.isEmpty() && value != inferredValue(signature_.arguments[index]))
      values[index] = value.toStdString();
  }
  return values;
}

} // namespace irscope::ui
