#pragma once

#include "parser/DumpBody.h"

namespace irscope {

/// MLIR's dump is alias definitions, one operation, then more aliases and resources.
class MlirBody : public DumpBody {
public:
  bool accepts(std::string_view line) override;
  bool isComplete() const override { return part_ == Part::Epilogue; }
  bool lacksItsEnd(std::string_view text) const override;

private:
  enum class Part { Prologue, Operation, Epilogue, Resources };

  bool acceptsInAlias(std::string_view line);
  bool endsOperation(std::string_view line) const;
  void trackBrackets(std::string_view line);

  Part part_ = Part::Prologue;
  int openInAlias_ = 0;
  int openBraces_ = 0;
  int openBrackets_ = 0;
};

/// How many more `{` than `}` a line holds, outside strings and comments.
int braceBalance(std::string_view line);

/// Whether a line could start an operation that is printed alone: `module {`, `func.func @f(`.
bool startsOperation(std::string_view line);

} // namespace irscope
