#pragma once

#include "core/ir/DumpBody.h"

namespace irscope {

/// LLVM's dump is a module, some functions, a loop's blocks, a machine function, or changed lines.
class LlvmBody : public DumpBodyOf<LlvmBody> {
public:
  /// `functions` is how many the header names. With `isTyped`, a person laid the text out, so any
  /// line within a function is its own.
  LlvmBody(size_t functions, bool isTyped) : functionsLeft_(functions), isTyped_(isTyped) {}

  bool operator==(const LlvmBody &) const = default;

  bool accepts(std::string_view line) override;
  bool isComplete() const override;
  bool lacksItsEnd(std::string_view text) const override;
  bool isExtendedBy(std::string_view text, std::string_view line) const override;

private:
  enum class Part { Start, TopLevel, Function, Loop, MachineFrame, Machine, Changes, End };

  bool acceptsAtTopLevel(std::string_view line);
  bool isBlockLine(std::string_view line) const;

  size_t functionsLeft_;
  bool isTyped_;
  Part part_ = Part::Start;
  bool isModule_ = false;
  bool endsLine_ = true;
  bool followsBlank_ = false;
  bool followsInstruction_ = false;
};

/// Whether a line could stand outside all functions in LLVM IR, and is no comment.
bool isLlvmEntity(std::string_view line);

} // namespace irscope
