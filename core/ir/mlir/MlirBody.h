#pragma once

#include "core/ir/DumpBody.h"

namespace irscope {

/// MLIR's dump is alias definitions, one operation, then more aliases and resources.
class MlirBody : public DumpBodyOf<MlirBody> {
public:
  /// With `isTyped`, a person laid the text out, so any line within the operation is its own.
  explicit MlirBody(bool isTyped) : isTyped_(isTyped) {}

  bool operator==(const MlirBody &) const = default;

  bool accepts(std::string_view line) override;
  bool isComplete() const override { return part_ == Part::Epilogue; }
  bool lacksItsEnd(std::string_view text) const override;
  bool isExtendedBy(std::string_view text, std::string_view line) const override;
  bool isBrokenBy(std::string_view line) const override;

private:
  enum class Part { Prologue, Operation, Epilogue, Resources };
  enum class Indentation { Unknown, Kept, Lost };

  bool fitsOperation(std::string_view line);
  bool fitsUnindented(std::string_view line, std::string_view code) const;
  bool acceptsInAlias(std::string_view line);
  bool endsOperation(std::string_view line) const;
  void trackBrackets(std::string_view line);

  bool isTyped_;
  Part part_ = Part::Prologue;
  Indentation indentation_ = Indentation::Unknown;
  /// The last line ends within a list, and some line has opened one.
  bool inList_ = false;
  bool hasLists_ = false;
  bool wasIndented_ = false;
  /// The last line ended an operation with no region.
  bool endedDeclaration_ = false;
  int openInAlias_ = 0;
  int openBraces_ = 0;
  int openBrackets_ = 0;
};

/// How many more `{` than `}` a line holds, outside strings and comments.
int braceBalance(std::string_view line);

/// Whether a line could start an operation that is printed alone: `module {`, `func.func @f(`.
bool startsOperation(std::string_view line);

} // namespace irscope
