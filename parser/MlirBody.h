#pragma once

#include <string_view>

namespace irscope {

/// Finds where the IR under a header ends, which no marker shows: it is alias definitions, one
/// operation, then more aliases and resources.
class MlirBody {
public:
  /// Whether the next line still belongs to the dump.
  bool accepts(std::string_view line);

  /// Whether the lines so far hold a whole operation, and leave nothing open.
  bool isComplete() const { return part_ == Part::Epilogue; }

private:
  enum class Part { Prologue, Operation, Epilogue, Resources };

  void trackBrackets(std::string_view line);

  Part part_ = Part::Prologue;
  int openBraces_ = 0;
  int openBrackets_ = 0;
};

/// How many more `{` than `}` a line holds, outside strings and comments.
int braceBalance(std::string_view line);

/// Whether a line could start an operation that is printed alone: `module {`, `func.func @f(`.
bool startsOperation(std::string_view line);

} // namespace irscope
