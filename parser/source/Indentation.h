#pragma once

#include "parser/source/TextFilter.h"

namespace irscope {

/// Indents LLVM IR and Machine IR as their printers do, where a paste has dropped the indentation
/// or traded tabs for spaces. Their blocks are known by it; MLIR's are not.
class Indentation : public TextFilter {
public:
  /// Learns from `sample` whether instructions have lost theirs.
  explicit Indentation(std::string_view sample);

  std::string_view apply(std::string_view lines, bool atEnd) override;

private:
  enum class Part { Other, Llvm, MachineFrame, Machine };

  void indent(std::string_view line);
  void indentMachineCode(std::string_view line);

  bool isLost_ = false;
  Part part_ = Part::Llvm;
  bool hasSlotIndexes_ = false;
  bool withinLine_ = false;
  std::string lines_;
};

} // namespace irscope
