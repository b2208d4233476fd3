#pragma once

#include "replay/run/emulator/decode/Decode.h"

#include <string>
#include <unordered_map>

namespace irscope::emulator {

/// Thrown while decoding, and caught by decodeKernel and decodeHostCall.
struct Refusal {
  std::string reason;
};

/// An address in some state space: a register's value plus an offset.
struct Address {
  Space space = Space::Generic;
  Slot base = zeroSlot;
  uint64_t offset = 0;
};

/// What the functions of one program share while they are decoded.
class ProgramBuilder {
public:
  /// `image` and `resolve` must outlive the builder.
  ProgramBuilder(const ModuleImage &image, const ExternalResolver &resolve, unsigned lanes);

  const ModuleImage &image() const { return image_; }
  Program &program() { return program_; }

  Slot newSlot();
  Slot constant(uint64_t value);
  Slot sink() const { return program_.sink; }
  std::optional<Slot> specialRegister(std::string_view name, std::string_view component);

  Address sharedAddress(const ptx::Variable &variable);
  /// Of a `.global` or `.const` variable that a function declares.
  Address scopedAddress(const ptx::Variable &variable);
  /// Of a module's variable or function, or of the shared memory that CUDA keeps for itself.
  std::optional<Address> moduleAddress(std::string_view name);

  /// Makes a function part of the program, and refuses one that nobody defines or serves.
  void noteCall(uint32_t callee);
  void noteIndirectCall();

  /// Decodes a function and all that it can call.
  void decodeFrom(uint32_t root);
  Program finish();

private:
  void require(uint32_t function);
  void link(uint32_t function);
  uint64_t nextSharedOffset(uint64_t alignment) const;

  struct Pending {
    bool required = false;
    std::vector<Instruction> code;
    std::vector<uint32_t> callees;
  };

  const ModuleImage &image_;
  const ExternalResolver &resolve_;
  Program program_;
  std::unordered_map<uint64_t, Slot> constants_;
  std::unordered_map<std::string, Slot> specials_;
  std::unordered_map<const ptx::Variable *, uint64_t> sharedOffsets_;
  /// Dynamic shared memory follows all static variables, so its address is known only at the end.
  Slot staticShared_ = zeroSlot;
  Slot dynamicShared_ = zeroSlot;
  uint64_t dynamicSharedAlignment_ = 16;
  std::vector<Pending> functions_;
  std::vector<uint32_t> queue_;
  uint32_t decoding_ = 0;
};

} // namespace irscope::emulator
