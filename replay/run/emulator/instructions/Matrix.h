#pragma once

#include "replay/run/emulator/instructions/Lanewise.h"
#include "replay/run/emulator/instructions/TensorCore.h"

/// What the matrix instructions share.
namespace irscope::emulator {

/// An element type, with the shapes in which each instruction takes it.
struct MatrixElement {
  std::string_view name;
  Type type;
  unsigned bits;
  std::string_view accumulators;
  std::string_view mmaShapes;
  std::string_view sparseShapes;
  std::string_view wmmaShapes;
  /// Of a float that tensor cores multiply, and the unused bits below it.
  std::optional<FactorFormat> format;
  unsigned padding = 0;
};

struct MatrixShape {
  std::string_view name;
  unsigned m = 0, n = 0, k = 0;
};

/// Those that the statement names, in order.
std::vector<const MatrixElement *> elementsNamed(const StatementDecoder &decoder);
const MatrixElement &matrixElement(std::string_view name);
/// Refuses the statement unless it names one of `shapes`.
MatrixShape shapeAmong(const StatementDecoder &decoder, std::string_view shapes);
bool isListed(std::string_view word, std::string_view list);

/// A matrix, and how far apart its rows and its columns lie.
struct Tile {
  unsigned rows, columns;
  unsigned rowStep, columnStep;
};

/// The layout of all of PTX's fragments since sm_75, that of B being transposed. The four lanes of
/// a group share a row, and each holds `run` neighbours in it: by default a register's worth. A
/// lane's further runs lie eight rows down, and then to the right. It has no registers yet.
Fragment layOut(const MatrixElement &element, const Tile &tile, unsigned run = 0);
/// An accumulator has runs of two, whatever its type.
inline constexpr unsigned accumulatorRun = 2;

/// Gives a fragment the registers of an operand. With `count` above its need, they repeat it.
void bindSources(StatementDecoder &decoder, size_t operand, Fragment &fragment, size_t count = 0);
void bindDestinations(StatementDecoder &decoder, size_t operand, Fragment &fragment,
                      size_t count = 0);
/// `wmma` keeps A and B in eight registers if they are f16, whatever their size.
size_t wmmaOperandRegisters(const MatrixElement &element);

/// Makes `instruction`, the last emitted, one that the whole warp runs on `operation`, whose
/// `inputs` need hold only what neither it nor a fragment names.
void attachMatrices(StatementDecoder &decoder, Instruction &instruction, MatrixOperation operation);
/// Faults unless all 32 lanes take part.
const MatrixOperation &matricesOf(Warp &warp, const Instruction &instruction, LaneMask members);

/// For FloatProduct: that of the PTX target, unless the job asks for another.
unsigned productArchitecture(Warp &warp);

/// Calls `put(position, bits)` for each element of one register of one lane, whose value is given.
template <typename Put>
void unpackRegister(const Fragment &fragment, size_t index, unsigned lane, uint64_t value,
                    Put put) {
  const unsigned count = fragment.elementsPerRegister();
  for (unsigned element = 0; element < count; ++element)
    put(fragment.lanePositions[lane] + fragment.elementPositions[index * count + element],
        value >> element * fragment.elementBits & lowBits(fragment.elementBits));
}

/// The value of one register of one lane, given `get(position)`.
template <typename Get>
uint64_t packRegister(const Fragment &fragment, size_t index, unsigned lane, Get get) {
  const unsigned count = fragment.elementsPerRegister();
  uint64_t value = 0;
  for (unsigned element = 0; element < count; ++element)
    value |=
        (get(fragment.lanePositions[lane] + fragment.elementPositions[index * count + element]) &
         lowBits(fragment.elementBits))
        << element * fragment.elementBits;
  return value;
}

template <typename Put> void unpack(Warp &warp, const Fragment &fragment, Put put) {
  for (size_t index = 0; index < fragment.registers.size(); ++index) {
    const uint64_t *values = warp.lanes(fragment.registers[index]);
    for (unsigned lane = 0; lane < warpSize; ++lane)
      unpackRegister(fragment, index, lane, values[lane], put);
  }
}

template <typename Get> void pack(Warp &warp, const Fragment &fragment, Get get) {
  for (size_t index = 0; index < fragment.registers.size(); ++index) {
    uint64_t *values = warp.lanes(fragment.registers[index]);
    for (unsigned lane = 0; lane < warpSize; ++lane)
      values[lane] = packRegister(fragment, index, lane, get);
  }
}

} // namespace irscope::emulator
