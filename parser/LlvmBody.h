#pragma once

#include "parser/DumpBody.h"

namespace irscope {

/// LLVM's dump is a module, some functions, a loop's blocks, a machine function, or changed lines.
class LlvmBody : public DumpBody {
public:
  bool accepts(std::string_view line) override;
  bool isComplete() const override;
  bool lacksItsEnd(std::string_view text) const override;

private:
  enum class Part { Start, TopLevel, Function, Loop, Machine, Changes, End };

  bool acceptsAtTopLevel(std::string_view line);

  Part part_ = Part::Start;
  bool isModule_ = false;
  bool endsLine_ = true;
};

/// Whether a line could stand outside all functions in LLVM IR, and is no comment.
bool isLlvmEntity(std::string_view line);

} // namespace irscope
