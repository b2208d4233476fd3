// `wgmma`, the products of sm_90.

#include "replay/run/emulator/instructions/Matrix.h"
#include "replay/run/emulator/instructions/Sparsity.h"
#include "replay/run/emulator/instructions/asynchronous/Factors.h"

namespace irscope::emulator {
namespace {

constexpr unsigned groupWarps = 4;
/// Each warp computes its own rows of the 64.
constexpr unsigned warpRows = 16;

struct NamedType {
  std::string_view name;
  FactorType type;
};

constexpr NamedType factorTypes[] = {
    {"f16", {FactorFormat::F16, 16, 8}},   {"bf16", {FactorFormat::Bf16, 16, 8}},
    {"tf32", {FactorFormat::Tf32, 32, 4}}, {"e4m3", {FactorFormat::E4m3, 8, 16}},
    {"e5m2", {FactorFormat::E5m2, 8, 16}}, {"s8", {std::nullopt, 8, 16, true}},
    {"u8", {std::nullopt, 8, 16}},         {"b1", {std::nullopt, 1, 128}},
};

/// What a statement says beyond its registers. It lies in Instruction::target.
struct ProductOptions {
  /// These index factorTypes.
  uint32_t aType : 4;
  uint32_t bType : 4;
  uint32_t negatesA : 4;
  uint32_t negatesB : 4;
  uint32_t transposesA : 4;
  uint32_t transposesB : 4;
  uint32_t sparse : 4;
  uint32_t selector : 4;
};

/// In `in`.
enum : uint8_t { DescriptorOfB, DescriptorOfA, KeepsSums };

uint64_t uniformOperand(Warp &warp, const Instruction &instruction, size_t index,
                        uint64_t bits = ~uint64_t{0}) {
  const uint64_t *values = warp.lanes(instruction.in[index]);
  for (unsigned lane = 1; lane < warpSize; ++lane)
    if (((values[lane] ^ values[0]) & bits) != 0)
      Warp::fault(
          lane, "all lanes must give the same descriptors and predicate, but lane 0 gives others");
  return values[0] & bits;
}

SharedMatrix matrixOf(uint64_t descriptor, bool transposed) {
  constexpr unsigned rowBytes[] = {chunkBytes, 128, 64, 32};
  return SharedMatrix::from(descriptor, rowBytes[descriptor >> 62], chunkBytes, transposed);
}

/// Calls `visit(position, source)` for each element of a fragment that has undefined bits.
template <typename Visit> void forUndefined(Warp &warp, const Fragment &fragment, Visit visit) {
  for (size_t index = 0; warp.taint() != nullptr && index < fragment.registers.size(); ++index) {
    for (unsigned lane = 0; lane < warpSize; ++lane) {
      const Taint::Mark mark = warp.taint()->markOf(fragment.registers[index], lane);
      unpackRegister(fragment, index, lane, mark.bits, [&](unsigned position, uint64_t bits) {
        if (bits != 0)
          visit(position, mark.source);
      });
    }
  }
}

void markResults(Warp &warp, const MatrixOperation &operation, const Factor &a, const Factor &b,
                 bool keepsSums) {
  std::vector<bool> undefined(warpRows * operation.n);
  std::optional<Taint::Source> anySource;
  if (keepsSums)
    forUndefined(warp, operation.c, [&](unsigned position, const Taint::Source &source) {
      undefined[position] = true;
      anySource = source;
    });
  for (unsigned row = 0; row < warpRows; ++row) {
    for (unsigned column = 0; column < operation.n; ++column) {
      if (const auto &source = a.undefined(row) ? a.undefined(row) : b.undefined(column)) {
        undefined[row * operation.n + column] = true;
        anySource = source;
      }
    }
  }
  if (!anySource && warp.taint() == nullptr)
    return;
  const auto bitsAt = [&](unsigned position) { return undefined[position] ? ~uint64_t{0} : 0; };
  for (size_t index = 0; index < operation.d.registers.size(); ++index)
    for (unsigned lane = 0; lane < warpSize; ++lane)
      warp.startTaint().mark(
          operation.d.registers[index], lane,
          {packRegister(operation.d, index, lane, bitsAt), anySource.value_or(Taint::Source{})});
}

void multiply(Warp &warp, const Instruction &instruction, LaneMask members) {
  const MatrixOperation &operation = matricesOf(warp, instruction, members);
  if (warp.productRegisters() == nullptr)
    Warp::fault(0, "missing fence: no `wgmma.fence` has come before the warp's first product");
  const auto options = std::bit_cast<ProductOptions>(instruction.target);
  const uint32_t committed = warp.asynchronous().queues.committed(warp.number(), Queue::Products);
  AsynchronousPort port(warp, instruction, 0, WarpQueues::agentOf(warp.number(), Queue::Products));

  Factor a(Factor::A, factorTypes[options.aType].type, warpRows, options.negatesA != 0,
           options.sparse != 0);
  if (operation.a.registers.empty()) {
    const unsigned place = warp.numberInBlock() % groupWarps;
    matrixOf(uniformOperand(warp, instruction, DescriptorOfA), options.transposesA != 0)
        .read(port, warp.rank(), place * warpRows, a);
  } else {
    unpack(warp, operation.a, [&](unsigned position, uint64_t bits) {
      a.set(position / a.k(), position % a.k(), bits);
    });
    forUndefined(warp, operation.a, [&](unsigned position, const Taint::Source &source) {
      a.setUndefined(position / a.k(), source);
    });
  }
  if (options.sparse != 0)
    readMetadata(warp.lanes(operation.b.registers[0]), options.selector, a.type().bits, false,
                 a.values(), a.columns());
  Factor b(Factor::B, factorTypes[options.bType].type, operation.n, options.negatesB != 0,
           options.sparse != 0);
  matrixOf(uniformOperand(warp, instruction, DescriptorOfB), options.transposesB != 0)
      .read(port, warp.rank(), 0, b);

  const bool keepsSums = uniformOperand(warp, instruction, KeepsSums, 1) != 0;
  std::vector<uint32_t> sums(warpRows * operation.n);
  if (keepsSums)
    unpack(warp, operation.c, [&](unsigned position, uint64_t bits) { sums[position] = bits; });
  addProduct({.architecture = productArchitecture(warp),
              .instruction = ProductInstruction::Wgmma,
              .accumulator = operation.d.type},
             a, b, instruction.modes.saturateFinite, sums);
  pack(warp, operation.d, [&](unsigned position) { return sums[position]; });
  markResults(warp, operation, a, b, keepsSums);
  warp.productRegisters()->start(instruction, committed);
}

unsigned typeNumber(const MatrixElement &element) {
  const auto *found = std::ranges::find(factorTypes, element.name, &NamedType::name);
  if (found == std::end(factorTypes))
    StatementDecoder::refuse("the emulator lacks a product of these types");
  return found - factorTypes;
}

/// `op d, a, b, {metadata, selector,} keeps sums {, sign of A, sign of B} {{, transposes A},
/// transposes B}`.
void decodeProduct(StatementDecoder &decoder) {
  const std::vector<const MatrixElement *> named = elementsNamed(decoder);
  if (named.size() != 3 || named[1]->bits != named[2]->bits ||
      named[1]->accumulators != named[2]->accumulators ||
      !isListed(named[0]->name, named[1]->accumulators))
    StatementDecoder::refuse("the emulator lacks a product of these types");
  const bool sparse = decoder.has("sp");
  ProductOptions options{
      .aType = typeNumber(*named[1]), .bType = typeNumber(*named[2]), .sparse = sparse};
  const FactorType &type = factorTypes[options.aType].type;
  const unsigned k = chunksOfK * type.perChunk;
  std::string shapes;
  for (unsigned n = 8; n <= 256; n += 8)
    shapes += fmt::format("m64n{}k{} ", n, sparse ? 2 * k : k);
  const unsigned n = shapeAmong(decoder, shapes).n;

  const bool aInRegisters = decoder.operand(1).kind == ptx::Operand::Kind::Vector;
  const size_t signs = type.format ? 2 : 0;
  const size_t transposes = type.bits != 16 ? 0 : aInRegisters ? 1 : 2;
  const size_t predicate = sparse ? 5 : 3;
  decoder.expectOperands(predicate + 1 + signs + transposes);
  options.negatesA = signs != 0 && decoder.operand(predicate + 1).value != 1;
  options.negatesB = signs != 0 && decoder.operand(predicate + 2).value != 1;
  options.transposesA = transposes == 2 && decoder.operand(predicate + 3).value != 0;
  options.transposesB = transposes != 0 && decoder.operand(decoder.operandCount() - 1).value != 0;

  const Fragment sums = layOut(*named[0], {warpRows, n, n, 1}, accumulatorRun);
  MatrixOperation operation{.c = sums, .d = sums, .m = warpRows, .n = n, .k = k};
  bindSources(decoder, 0, operation.c);
  bindDestinations(decoder, 0, operation.d);
  if (aInRegisters)
    bindSources(decoder, 1, operation.a = layOut(*named[1], {warpRows, k, k, 1}));
  if (sparse) {
    const ptx::Operand &selector = decoder.operand(4);
    const unsigned selectors = type.bits >= 16 ? 2 : type.bits == 8 ? 1 : 0;
    if (selector.kind != ptx::Operand::Kind::Integer || selector.value >= selectors)
      StatementDecoder::refuse(
          fmt::format("the sparsity selector must be a number below {}", selectors));
    options.selector = selector.value;
    // B is never in registers, so its fragment is free for the metadata.
    operation.b.registers = {decoder.source(decoder.operand(3), Type::B32)};
  }
  const Slot a = aInRegisters ? zeroSlot : decoder.source(decoder.operand(1), Type::B64);
  const Slot b = decoder.source(decoder.operand(2), Type::B64);
  const Slot keepsSums = decoder.source(decoder.operand(predicate), Type::Pred);
  Instruction &instruction = emitAccess(decoder, multiply, {.space = Space::Shared}, 0);
  instruction.in = {b, a, keepsSums};
  instruction.target = std::bit_cast<uint32_t>(options);
  attachMatrices(decoder, instruction, std::move(operation));
}

void fence(Warp &warp, const Instruction & /*instruction*/, LaneMask /*members*/) {
  warp.startProducts();
}

void commitGroup(Warp &warp, const Instruction & /*instruction*/, LaneMask /*members*/) {
  warp.asynchronous().queues.commit(warp.number(), Queue::Products);
  warp.context().stirred = true;
}

// A group is the whole warpgroup's, so kernels let one thread say that all four warps are done.
void waitForGroups(Warp &warp, const Instruction &instruction, LaneMask members) {
  WarpQueues &queues = warp.asynchronous().queues;
  const ClusterShape &shape = warp.context().shape;
  const uint32_t groups = queues.allBut(warp.number(), Queue::Products, instruction.offset);
  const unsigned place = warp.numberInBlock();
  const unsigned first = warp.number() - place % groupWarps;
  const unsigned lane = std::countr_zero(members);
  if (groups != 0 && place / groupWarps >= shape.warpsPerBlock() / groupWarps)
    Warp::fault(lane, "a warpgroup needs four warps, and the block ends before they do");
  for (unsigned other = first; groups != 0 && other < first + groupWarps; ++other) {
    if (queues.committed(other, Queue::Products) < groups)
      return warp.stall(lane, [&shape, other]() -> Stall::Reason {
        return {fmt::format("all of a warpgroup must commit its products, and {} does not",
                            shape.describeThread(other * warpSize))};
      });
    queues.finishGroups(other, Queue::Products, groups, warp.number());
  }
  if (ProductRegisters *registers = warp.productRegisters())
    registers->finish(groups);
}

void decodeWait(StatementDecoder &decoder) {
  decoder.expectOperands(1);
  emitWaitForWarp(decoder, waitForGroups).offset = decoder.operand(0).value;
}

} // namespace

std::span<const InstructionRow> warpgroupInstructions() {
  using namespace types;
  static const InstructionRow rows[] = {
      {"wgmma.mma_async.sync.aligned",
       "m64n* sp satfinite and popc Element Types",
       any,
       {decodeProduct}},
      {"wgmma.fence.sync.aligned", "", none, {decodeForWarp, 0, fence}},
      {"wgmma.commit_group.sync.aligned", "", none, {decodeForWarp, 0, commitGroup}},
      {"wgmma.wait_group.sync.aligned", "", none, {decodeWait}},
  };
  return rows;
}

} // namespace irscope::emulator
