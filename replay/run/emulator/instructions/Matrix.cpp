#include "replay/run/emulator/instructions/Matrix.h"

#include "replay/run/emulator/decode/FunctionDecoder.h"

#include <charconv>

namespace irscope::emulator {
namespace {

using enum FactorFormat;

constexpr std::string_view wmma16 = "m16n16k16 m8n32k16 m32n8k16";

constexpr MatrixElement elements[] = {
    {"f16", Type::F16, 16, "f16 f32", "m8n8k4 m16n8k8 m16n8k16", "m16n8k16 m16n8k32", wmma16, F16},
    {"bf16", Type::Bf16, 16, "f32", "m16n8k8 m16n8k16", "m16n8k16 m16n8k32", wmma16, Bf16},
    {"tf32", Type::Tf32, 32, "f32", "m16n8k4 m16n8k8", "m16n8k8 m16n8k16", "m16n16k8", Tf32},
    {"f64", Type::F64, 64, "f64", "m8n8k4 m16n8k4 m16n8k8 m16n8k16", "", "m8n8k4"},
    {"e4m3", Type::E4m3x2, 8, "f16 f32", "m16n8k16 m16n8k32", "m16n8k64", "", E4m3},
    {"e5m2", Type::E5m2x2, 8, "f16 f32", "m16n8k16 m16n8k32", "m16n8k64", "", E5m2},
    // These take a byte as fp8 does, unless `.kind::mxf4` or `.kind::mxf4nvf4` packs them.
    {"e3m2", Type::E4m3x2, 8, "f16 f32", "m16n8k32", "m16n8k64", "", E3m2},
    {"e2m3", Type::E4m3x2, 8, "f16 f32", "m16n8k32", "m16n8k64", "", E2m3},
    {"e2m1", Type::E4m3x2, 8, "f16 f32", "m16n8k32", "m16n8k64", "", E2m1, 2},
    {"packed e2m1", Type::E4m3x2, 4, "f32", "m16n8k64", "m16n8k128", "", E2m1},
    {"s8", Type::S32, 8, "s32", "m8n8k16 m16n8k16 m16n8k32", "m16n8k32 m16n8k64", wmma16},
    {"u8", Type::U32, 8, "s32", "m8n8k16 m16n8k16 m16n8k32", "m16n8k32 m16n8k64", wmma16},
    {"s4", Type::S32, 4, "s32", "m8n8k32 m16n8k32 m16n8k64", "m16n8k64 m16n8k128", "m8n8k32"},
    {"u4", Type::U32, 4, "s32", "m8n8k32 m16n8k32 m16n8k64", "m16n8k64 m16n8k128", "m8n8k32"},
    {"b1", Type::U32, 1, "s32", "m8n8k128 m16n8k128 m16n8k256", "", "m8n8k128"},
    // These are never multiplied.
    {"f32", Type::F32, 32, "", "", "", "m16n16k16 m8n32k16 m32n8k16 m16n16k8"},
    {"s32", Type::S32, 32, "", "", "", "m16n16k16 m8n32k16 m32n8k16 m8n8k32 m8n8k128"},
    {"b16", Type::U32, 16},
};

template <typename Resolve>
void bind(StatementDecoder &decoder, size_t operand, Fragment &fragment, size_t count,
          Resolve resolve) {
  std::vector<uint16_t> &positions = fragment.elementPositions;
  const size_t distinct = positions.size();
  count = std::max(count, distinct / fragment.elementsPerRegister());
  for (const ptx::Operand &element : decoder.elements(operand, count))
    fragment.registers.push_back(resolve(element));
  while (positions.size() < count * fragment.elementsPerRegister())
    positions.push_back(uint16_t{positions[positions.size() - distinct]});
}

} // namespace

bool isListed(std::string_view word, std::string_view list) {
  return fmt::format(" {} ", list).find(fmt::format(" {} ", word)) != std::string::npos;
}

const MatrixElement &matrixElement(std::string_view name) {
  return *std::ranges::find(elements, name, &MatrixElement::name);
}

std::vector<const MatrixElement *> elementsNamed(const StatementDecoder &decoder) {
  std::vector<const MatrixElement *> named;
  for (const std::string_view modifier : decoder.modifiers())
    for (const MatrixElement &element : elements)
      if (element.name == modifier)
        named.push_back(&element);
  return named;
}

MatrixShape shapeAmong(const StatementDecoder &decoder, std::string_view shapes) {
  for (const std::string_view modifier : decoder.modifiers()) {
    if (!isListed(modifier, shapes))
      continue;
    MatrixShape shape{modifier};
    const char *at = modifier.data();
    for (unsigned *size : {&shape.m, &shape.n, &shape.k})
      at = std::from_chars(at + 1, modifier.data() + modifier.size(), *size).ptr;
    return shape;
  }
  StatementDecoder::refuse("the emulator lacks this shape for these types");
}

Fragment layOut(const MatrixElement &element, const Tile &tile, unsigned run) {
  Fragment fragment{.type = element.type, .elementBits = element.bits, .element = &element};
  if (run == 0)
    run = fragment.elementsPerRegister();
  fragment.hasTransposedSquares = element.bits == 16 && tile.rowStep == 1;
  if (run == 2 && (element.bits == 16 || element.bits == 32) &&
      (tile.columnStep == 1 || fragment.hasTransposedSquares))
    fragment.squareStride = fragment.hasTransposedSquares ? tile.columnStep : tile.rowStep;
  for (unsigned lane = 0; lane < warpSize; ++lane)
    fragment.lanePositions[lane] = lane / 4 * tile.rowStep + lane % 4 * run * tile.columnStep;
  for (unsigned column = 0; column < tile.columns; column += 4 * run)
    for (unsigned row = 0; row < tile.rows; row += 8)
      for (unsigned index = 0; index < run; ++index)
        fragment.elementPositions.push_back(row * tile.rowStep +
                                            (column + index) * tile.columnStep);
  return fragment;
}

void bindSources(StatementDecoder &decoder, size_t operand, Fragment &fragment, size_t count) {
  const size_t distinct = fragment.elementPositions.size() / fragment.elementsPerRegister();
  bind(decoder, operand, fragment, count,
       [&](const ptx::Operand &element) { return decoder.source(element, fragment.type); });
  fragment.registers.resize(distinct);
}

void bindDestinations(StatementDecoder &decoder, size_t operand, Fragment &fragment, size_t count) {
  bind(decoder, operand, fragment, count,
       [&](const ptx::Operand &element) { return decoder.destination(element); });
}

size_t wmmaOperandRegisters(const MatrixElement &element) {
  return element.type == Type::F16 ? 8 : 0;
}

void attachMatrices(StatementDecoder &decoder, Instruction &instruction,
                    MatrixOperation operation) {
  std::ranges::copy(instruction.in, std::back_inserter(operation.inputs));
  for (const Fragment *source : {&operation.a, &operation.b, &operation.c})
    std::ranges::copy(source->registers, std::back_inserter(operation.inputs));
  operation.outputs = operation.d.registers;

  Program &program = decoder.function().builder().program();
  if (program.lanes != warpSize)
    StatementDecoder::refuse("host code cannot use an instruction that needs a whole warp");
  instruction.control = Control::WarpSync;
  instruction.in[memberMaskInput] = decoder.constant(allLanes);
  program.matrices.push_back(std::move(operation));
  instruction.matrices = program.matrices.size();
}

const MatrixOperation &matricesOf(Warp &warp, const Instruction &instruction, LaneMask members) {
  if (members != allLanes)
    Warp::fault(
        std::countr_zero(members),
        fmt::format("all 32 lanes of the warp must take part, but only the lanes {:#010x} do",
                    members));
  return warp.program().matrices[instruction.matrices - 1];
}

unsigned productArchitecture(Warp &warp) {
  return warp.monitor().tensorCores.value_or(warp.program().architecture);
}

} // namespace irscope::emulator
