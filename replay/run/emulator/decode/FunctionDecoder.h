#pragma once

#include "replay/run/emulator/decode/ProgramBuilder.h"

#include <deque>

namespace irscope::emulator {

/// What a name in a function stands for.
struct Symbol {
  const ptx::Variable *declaration = nullptr;
  /// A register's, one for each component, or for each half of 128 bits. Registers get them when
  /// they are first used.
  std::vector<Slot> slots;
  /// That of a variable or a parameter.
  std::optional<Address> address;

  /// What each slot holds.
  uint64_t slotBytes() const { return std::min(ptx::bytesOf(declaration->type), 8U); }
};

/// Keeps one function's names, labels and frame while its statements are decoded. Local variables
/// and all `.param` variables but a kernel's own lie in the frame. Throws Refusal.
class FunctionDecoder {
public:
  /// All must outlive the decoder. It fills in `decoded`.
  FunctionDecoder(ProgramBuilder &builder, const ptx::Function &function, DecodedFunction &decoded);

  /// Branch targets index the result.
  std::vector<Instruction> decode();

  ProgramBuilder &builder() { return builder_; }
  bool isKernel() const { return function_.isKernel; }
  /// Until decode() returns, branch targets are label numbers.
  std::vector<Instruction> &code() { return code_; }

  /// Null for a name that the function does not declare.
  const Symbol *find(std::string_view name);
  /// Of a symbol that has an address.
  Place placeOf(const Symbol &symbol) const;
  /// Statements share these, so they hold a value only within one.
  Slot temporary(size_t number);
  /// The flag of `add.cc` and its kin.
  Slot carry();

  uint32_t labelNumber(std::string_view name) const;
  const ptx::Label &label(uint32_t number) const { return *labels_[number].syntax; }

private:
  struct Names {
    std::unordered_map<std::string_view, Symbol> symbols;
    std::unordered_map<std::string_view, const ptx::Variable *> ranges;
    std::unordered_map<std::string_view, uint32_t> labels;
  };

  struct LabelPlace {
    const ptx::Label *syntax;
    uint32_t position = 0;
  };

  void declareSignature();
  void declare(const ptx::Variable &variable);
  void decodeScope(const ptx::Scope &scope);
  void decodeStatement(const ptx::Statement &statement);
  Slot newRegister();

  ProgramBuilder &builder_;
  const ptx::Function &function_;
  DecodedFunction &decoded_;
  std::vector<Instruction> code_;
  std::deque<Names> scopes_;
  std::vector<LabelPlace> labels_;
  std::vector<Slot> temporaries_;
  std::optional<Slot> carry_;
  /// The end of the variables in the open scopes.
  uint64_t frameTop_ = 0;
};

} // namespace irscope::emulator
