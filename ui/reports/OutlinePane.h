#pragma once

#include "core/ir/IrLanguage.h"
#include "ui/common/Pane.h"

namespace irscope::ui {

class CodeView;
class Listing;

/// The modules, functions and globals of the text on show. Those with a change in them stand out.
class OutlinePane : public Pane {
public:
  explicit OutlinePane(CodeView &code);

  struct Entry {
    SymbolEntry symbol;
    size_t row = 0;
    bool changed = false;
  };

protected:
  void refresh() override;

private:
  CodeView &code_;
  QLineEdit *filter_;
  Listing *list_;
  std::vector<Entry> entries_;
};

} // namespace irscope::ui
