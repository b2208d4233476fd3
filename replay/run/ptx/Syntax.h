#pragma once

#include "core/support/Result.h"
#include "replay/run/ptx/PtxType.h"

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <variant>
#include <vector>

/// PTX as written. Nothing here knows what an instruction means, and every view points into the
/// parsed text.
namespace irscope::ptx {

struct Operand {
  enum class Kind : uint8_t {
    Name,    ///< `%r1`, `%tid.x`, `!%p`, `table+8`, `_`
    Integer, ///< `-1`
    Float32, ///< `0f3F800000`
    Float64, ///< `0d3FF0000000000000`, `1.5`
    Address, ///< `[%rd1+4]`
    Vector,  ///< `{%r1, %r2}`
    List,    ///< `(param0, param1)`
    Pair,    ///< `%r1|%p1`
  };

  Kind kind = Kind::Integer;
  /// A name after `!`, and after `-`.
  bool negated = false;
  bool minus = false;
  std::string_view name;
  /// The `x` of `%tid.x`.
  std::string_view component;
  /// A literal's bits, or what is added to a name.
  uint64_t value = 0;
  std::vector<Operand> elements;
};

/// The bits of a literal where a value of `type` is wanted.
uint64_t literalBits(const Operand &literal, Type type);

struct Statement {
  uint32_t line = 0;
  /// As stageLinesOf() gives it.
  uint32_t stageLine = 0;
  std::string_view text;
  std::optional<Operand> guard;
  std::string_view opcode;
  /// Types included, without their dots.
  std::vector<std::string_view> modifiers;
  std::vector<Operand> operands;
};

/// Part of an initial value that is an address.
struct Relocation {
  size_t byteOffset = 0;
  std::string_view symbol;
  uint64_t addend = 0;
  bool generic = false;
  /// Which bytes of the address are meant.
  unsigned firstByte = 0;
  unsigned bytes = 0;
};

struct Variable {
  uint32_t line = 0;
  std::string_view name;
  Space space = Space::Reg;
  Type type = Type::None;
  unsigned vectorWidth = 1;
  size_t alignment = 1;
  size_t sizeInBytes = 0;
  /// The 8 of `%r<8>`, which declares `%r0` to `%r7`.
  std::optional<uint64_t> rangeSize;
  bool external = false;
  /// The start of the initial value. The rest is zero.
  std::vector<std::byte> initialBytes;
  std::vector<Relocation> relocations;
};

struct Label {
  std::string_view name;
  /// Those of a `.branchtargets` list.
  std::vector<Operand> targets;
};

struct Scope {
  std::vector<std::variant<Statement, Variable, Label, Scope>> items;
};

struct Function {
  uint32_t line = 0;
  std::string_view name;
  bool isKernel = false;
  std::vector<Variable> results;
  std::vector<Variable> parameters;
  std::optional<std::array<uint32_t, 3>> requiredBlock;
  std::optional<std::array<uint32_t, 3>> maximumBlock;
  std::optional<std::array<uint32_t, 3>> requiredCluster;
  bool blocksAreClusters = false;
  /// Absent where the module only declares the function.
  std::optional<Scope> body;
};

struct Alias {
  std::string_view name;
  std::string_view function;
};

struct Module {
  std::string_view target;
  /// The number in the target, or zero.
  unsigned architecture = 0;
  unsigned addressBits = 64;
  std::vector<Variable> variables;
  /// One for each name, however often it is declared.
  std::vector<Function> functions;
  std::vector<Alias> aliases;
};

enum class Bodies { Parse, LeaveEmpty };

/// `text` must outlive the module. Fails with Unsupported, naming the line, on what is not PTX.
Result<Module> parseModule(std::string_view text, Bodies bodies = Bodies::Parse);

} // namespace irscope::ptx
