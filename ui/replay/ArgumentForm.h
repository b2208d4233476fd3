#pragma once

#include "replay/bundle/Signature.h"

#include <QWidget>

#include <map>

class QFormLayout;
class QLineEdit;

namespace irscope::ui {

/// A field for each argument of an entry, filled in with what a replay would infer.
class ArgumentForm : public QWidget {
public:
  ArgumentForm();

  /// What the user typed is kept while the signature stays the same.
  void setSignature(const Signature &signature);

  /// The values that the user changed, spelled as for `--arg`.
  std::map<int, std::string> values() const;

private:
  Signature signature_;
  QFormLayout *layout_;
  std::vector<QLineEdit *> fields_;
};

} // namespace irscope::ui
