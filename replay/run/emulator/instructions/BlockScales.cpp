#include "replay/run/emulator/instructions/BlockScales.h"

namespace irscope::emulator {
namespace {

struct ScaledKind {
  std::string_view kind, scale, vector;
  unsigned count;
  /// `vector` may be left out.
  bool isDefault = false;
};

constexpr ScaledKind scaledKinds[] = {
    {"kind::mxf8f6f4", "ue8m0", "scale_vec::1X", 1, true},
    {"kind::mxf4", "ue8m0", "scale_vec::2X", 2, true},
    {"kind::mxf4nvf4", "ue8m0", "scale_vec::2X", 2},
    {"kind::mxf4nvf4", "ue8m0", "scale_vec::4X", 4},
    {"kind::mxf4nvf4", "ue4m3", "scale_vec::4X", 4},
};

bool hasAnyLike(const StatementDecoder &decoder, std::string_view start) {
  return std::ranges::any_of(decoder.modifiers(),
                             [&](std::string_view each) { return each.starts_with(start); });
}

/// Line i has its scales in the group of four lanes i % 8. The second half of A's rows takes the
/// next lane.
std::span<const float> read(Warp &warp, const ScaleOperands &operands, unsigned lines,
                            unsigned count, ScaleFormat format, ScaleValues &values) {
  const unsigned givers = lines / 8;
  const auto byte = static_cast<uint16_t>(*warp.lanes(operands.byte));
  const auto lanes = static_cast<uint16_t>(*warp.lanes(operands.lanes));
  if (byte >= 4 || byte % count != 0 || lanes >= 4 / givers)
    Warp::fault(0, fmt::format("the selector {{{}, {}}} of the scales is invalid", byte, lanes));
  for (unsigned line = 0; line < lines; ++line) {
    const uint64_t bytes =
        warp.lanes(operands.scales)[(line % 8 * 4) + (lanes * givers) + (line / 8)];
    for (unsigned index = 0; index < count; ++index)
      values[(line * count) + index] = scaleValue(format, bytes >> 8 * (byte + index));
  }
  return {values.data(), size_t{lines} * count};
}

} // namespace

bool packsFactors(const StatementDecoder &decoder) {
  return hasAnyLike(decoder, "kind::mxf4");
}

size_t scaleOperandCount(const StatementDecoder &decoder) {
  return decoder.has("block_scale") ? 4 : 0;
}

void bindScales(StatementDecoder &decoder, MatrixOperation &operation) {
  const bool hasVector = hasAnyLike(decoder, "scale_vec::");
  if (!decoder.has("block_scale") && !hasVector && !hasAnyLike(decoder, "kind::mx") &&
      !hasAnyLike(decoder, "ue"))
    return;
  const auto *const kind = std::ranges::find_if(scaledKinds, [&](const ScaledKind &each) {
    return decoder.has(each.kind) && decoder.has(each.scale) &&
           (hasVector ? decoder.has(each.vector) : each.isDefault);
  });
  if (kind == std::end(scaledKinds) || !decoder.has("block_scale") ||
      operation.c.type != Type::F32 || operation.d.type != Type::F32)
    StatementDecoder::refuse("the emulator lacks a product with these scales");
  operation.scaleCount = kind->count;
  size_t operand = decoder.operandCount() - scaleOperandCount(decoder);
  for (ScaleOperands *scales : {&operation.aScales, &operation.bScales}) {
    scales->scales = decoder.source(decoder.elements(operand++, 1)[0], Type::B32);
    const std::vector<ptx::Operand> selector = decoder.elements(operand++, 2);
    scales->byte = decoder.source(selector[0], Type::U16);
    scales->lanes = decoder.source(selector[1], Type::U16);
    operation.inputs.insert(operation.inputs.end(), {scales->scales, scales->byte, scales->lanes});
  }
}

void readScales(Warp &warp, const MatrixOperation &operation, FloatProduct &product, ScaleValues &a,
                ScaleValues &b) {
  product.aScales =
      read(warp, operation.aScales, operation.m, operation.scaleCount, product.scaleFormat, a);
  product.bScales =
      read(warp, operation.bScales, operation.n, operation.scaleCount, product.scaleFormat, b);
}

} // namespace irscope::emulator
