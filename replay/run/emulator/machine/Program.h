#pragma once

#include "replay/bundle/BinaryFloat.h"
#include "replay/bundle/Job.h"
#include "replay/run/emulator/machine/Fragment.h"
#include "replay/run/emulator/machine/LoneStep.h"
#include "replay/run/emulator/machine/Opcode.h"

#include <array>
#include <atomic>
#include <bit>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace irscope::emulator {

using ptx::Space;
using ptx::Type;

static_assert(std::endian::native == std::endian::little, "registers are copied as bytes");

inline constexpr unsigned warpSize = 32;

/// One bit for each lane.
using LaneMask = uint32_t;
inline constexpr LaneMask allLanes = ~LaneMask{0};

constexpr LaneMask laneBit(unsigned lane) {
  return LaneMask{1} << lane;
}

template <typename Visit> [[gnu::always_inline]] inline void forLanes(LaneMask mask, Visit visit) {
  for (; mask != 0; mask &= mask - 1)
    visit(static_cast<unsigned>(std::countr_zero(mask)));
}

/// Where lane 0 of a register lies in the register file; the other lanes follow. Every register
/// has 64 bits, and whoever reads one ignores the bits above its own type. A predicate is bit 0.
/// Literals are registers too, so no instruction asks what kind of operand it has.
using Slot = uint32_t;
/// Always holds zero.
inline constexpr Slot zeroSlot = 0;

/// An instruction's modifiers.
struct Modes {
  /// The first and the last type named. They differ in `cvt`, `set` and a few others.
  Type type = Type::None;
  Type sourceType = Type::None;
  Rounding rounding = Rounding::NearestEven;
  Space space = Space::Generic;
  uint8_t vectorWidth = 1;
  /// Each family of instructions gives this its own meaning.
  uint8_t variant = 0;
  bool flushSubnormals = false;
  bool saturate = false;
  bool saturateFinite = false;
  bool relu = false;
  /// A float `mul`, `add` or `sub` that names no rounding, which lets ptxas fuse it.
  bool contractible = false;
  /// The address is in a 32-bit register.
  bool narrowAddress = false;
  /// The address may be in another block's shared memory.
  bool acrossCluster = false;
  /// An access that is atomic or volatile.
  bool strong = false;
  /// A barrier that all threads must reach at this very instruction.
  bool aligned = false;
};

/// One lane's source operands.
struct Inputs {
  uint64_t a = 0, b = 0, c = 0, d = 0;
};

class Warp;
struct Instruction;
struct InstructionRow;

/// Executes an instruction for some lanes, at least one.
struct Handler {
  using Function = void (*)(Warp &, const Instruction &, LaneMask);

  constexpr Handler(Function run = nullptr, LoneStep::Run runAlone = nullptr)
      : function(run), alone(runAlone) {}

  void operator()(Warp &warp, const Instruction &instruction, LaneMask mask) const {
    function(warp, instruction, mask);
  }
  explicit operator bool() const { return function != nullptr; }
  bool operator==(const Handler &) const = default;

  Function function;
  /// The same for the host's thread; may be null.
  LoneStep::Run alone;
};
/// What an instruction computes for one lane.
using Scalar = uint64_t (*)(const Inputs &, const Modes &);

/// What an instruction asks of the scheduler.
enum class Control : uint8_t {
  None,
  Branch,   ///< To the instruction `target`.
  Call,     ///< As the call site `target` says.
  Return,   ///< From a function.
  Exit,     ///< From the kernel.
  WarpSync, ///< Waits for the lanes in `in[memberMaskInput]`, then runs the handler for them all.
  Barrier,  ///< `in` holds the barrier, the thread count and a predicate; see BarrierKind.
  Wait,     ///< Runs the handler again at each turn, for as long as it calls Warp::stall().
};

inline constexpr size_t memberMaskInput = 3;

enum class BarrierKind : uint8_t { Sync, Arrive, Count, And, Or };

/// Whether an instruction reaches memory, at the address in `in[0]`. An atomic is a store.
enum class Effect : uint8_t { None, Load, Store };

/// One step of a warp. A PTX statement becomes one or a few of these.
struct Instruction {
  Handler handler;
  Control control = Control::None;
  Effect effect = Effect::None;
  /// Of its statement.
  Opcode opcode = Opcode::None;
  bool guardNegated = false;
  /// zeroSlot where there is none.
  Slot guard = zeroSlot;
  std::array<Slot, 4> out{};
  std::array<Slot, 5> in{};
  uint32_t target = 0;
  /// Added to the address in `in[0]`.
  uint64_t offset = 0;
  Scalar scalar = nullptr;
  Modes modes;
  /// It does the statement's own work. The other steps prepare operands, check or order memory.
  bool isMain = false;
  /// Indexes Program::origins.
  uint32_t origin = 0;
  /// One more than its index in Program::matrices, or zero.
  uint32_t matrices = 0;
  /// What decoded its statement. Null for a step that no statement spells out.
  const InstructionRow *row = nullptr;

  /// Whether it is a main step of such a statement.
  bool is(Opcode wanted) const { return isMain && opcode == wanted; }
  /// Whether both do the same, to whatever operands.
  bool hasFormOf(const Instruction &other) const {
    return row == other.row && isMain == other.isMain && modes.type == other.modes.type &&
           modes.variant == other.modes.variant && matrices == other.matrices;
  }
};

/// Whether the next instruction may follow it.
constexpr bool fallsThrough(const Instruction &instruction) {
  return instruction.guard != zeroSlot ||
         (instruction.control != Control::Branch && instruction.control != Control::Return &&
          instruction.control != Control::Exit);
}

struct Origin {
  std::string_view function;
  uint32_t line = 0;
  std::string_view text;
  /// The line of the compiled module that the statement comes from; 0 for none.
  uint32_t stageLine = 0;
};

/// The statement on one line, and where it stands.
std::string describe(const Origin &origin);

/// Where an argument or a result lies: in a register, or in the frame that the register points at.
struct Place {
  Slot slot = zeroSlot;
  std::optional<uint64_t> frameOffset;
  uint64_t bytes = 0;
};

/// A function. Its registers have fixed slots, and a recursive call saves them.
struct DecodedFunction {
  std::string_view name;
  /// Absent where the program holds no code for the function.
  std::optional<uint32_t> entry;
  /// What ExecutionContext::call knows it by, where it is served from outside.
  std::optional<uint32_t> external;
  Slot framePointer = zeroSlot;
  uint64_t frameBytes = 0;
  uint64_t frameAlignment = 1;
  std::vector<Slot> registers;
  std::vector<Place> parameters;
  std::vector<Place> results;
};

struct CallSite {
  /// Holds the address of the function.
  Slot callee = zeroSlot;
  std::vector<Place> arguments;
  std::vector<Place> results;
};

constexpr uint64_t volume(const Dim3 &sizes) {
  return uint64_t{sizes[0]} * sizes[1] * sizes[2];
}

/// The place of a thread in its block, or of a block in its grid, with x fastest.
Dim3 coordinates(uint64_t linear, const Dim3 &sizes);
/// `(1, 0, 0)`.
std::string describe(const Dim3 &place);

/// Which thread of which launch.
struct ThreadPlace {
  Dim3 grid{1, 1, 1};
  Dim3 block{1, 1, 1};
  Dim3 cluster{1, 1, 1};
  Dim3 blockIndex{};
  Dim3 threadIndex{};
  /// Within the block, x fastest.
  uint32_t linearThread = 0;
  uint32_t dynamicSharedBytes = 0;
  bool explicitCluster = false;
};

struct SpecialRegister {
  Slot slot = zeroSlot;
  /// Otherwise it is the same in the whole block.
  bool perThread = false;
  unsigned axis = 0;
  uint64_t (*read)(const ThreadPlace &, unsigned axis) = nullptr;
};

struct ConstantRegister {
  Slot slot = zeroSlot;
  uint64_t value = 0;
};

struct SharedVariable {
  /// Empty for the dynamic shared memory.
  std::string_view name;
  uint64_t offset = 0;
  uint64_t bytes = 0;
};

/// Unused bytes between shared variables, so that an overrun of one does not land in the next.
inline constexpr uint64_t sharedVariableGap = 256;

std::string describe(const SharedVariable &variable);

/// One entry point and all that it can call, decoded. It points into the PTX text.
struct Program {
  /// The width of the register file: warpSize, or 1 for the host thread.
  unsigned lanes = warpSize;
  /// Of the PTX target: 90 for `sm_90a`.
  unsigned architecture = 0;
  uint32_t registerFileSize = 0;
  /// For each register, the width that it was declared with; 0 for any other.
  std::vector<uint8_t> registerBits;
  /// Takes the results that nobody wants.
  Slot sink = zeroSlot;
  std::vector<ConstantRegister> constants;
  std::vector<SpecialRegister> specials;
  /// Offsets in shared memory, to which each block adds the address of its own.
  std::vector<ConstantRegister> sharedAddresses;

  std::vector<Instruction> code;
  /// For each instruction, what to set once it has run, or null. Empty unless coverage is wanted.
  std::vector<std::atomic<bool> *> reachedFlags;
  std::vector<Origin> origins;
  std::vector<CallSite> callSites;
  std::vector<MatrixOperation> matrices;
  /// One for each function of the module.
  std::vector<DecodedFunction> functions;
  uint32_t entry = 0;
  uint64_t entryFrameBytes = 0;

  /// The offset of each kernel parameter, and the size of them all.
  std::vector<uint64_t> parameterOffsets;
  uint64_t parameterBytes = 0;

  /// As a GPU would pack them.
  uint64_t staticSharedBytes = 0;
  /// By offset. The last is the dynamic memory, whose size comes with the launch.
  std::vector<SharedVariable> sharedVariables;
  /// In bytes, up to 16.
  unsigned smallestSharedStore = 16;
  /// It is a kernel, and may call `vprintf`.
  bool kernelPrints = false;
  /// It is a kernel, and may free memory that other blocks use.
  bool kernelFrees = false;

  bool isHost() const { return lanes != warpSize; }
  /// Both may hold zeroSlot, and the outputs the sink.
  std::span<const Slot> inputsOf(const Instruction &instruction) const;
  std::span<const Slot> outputsOf(const Instruction &instruction) const;
};

} // namespace irscope::emulator
