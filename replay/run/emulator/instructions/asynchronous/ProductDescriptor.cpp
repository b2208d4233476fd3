#include "replay/run/emulator/instructions/asynchronous/ProductDescriptor.h"

namespace irscope::emulator {
namespace {

std::optional<FactorType> factorTypeOf(ProductKind kind, unsigned code) {
  using enum FactorFormat;
  switch (kind) {
  case ProductKind::F16:
    return code < 2 ? std::optional(FactorType{code == 0 ? F16 : Bf16, 16, 8}) : std::nullopt;
  case ProductKind::Tf32:
    return code == 2 ? std::optional(FactorType{Tf32, 32, 4}) : std::nullopt;
  case ProductKind::I8:
    return code < 2 ? std::optional(FactorType{std::nullopt, 8, 16, code == 1}) : std::nullopt;
  case ProductKind::Mxf4:
  case ProductKind::Mxf4nvf4:
    return code == 1 ? std::optional(FactorType{E2m1, 4, 32}) : std::nullopt;
  default:
    constexpr std::optional<FactorType> narrow[8] = {
        {{E4m3, 8, 16}}, {{E5m2, 8, 16}}, {}, {{E2m3, 6, 16}}, {{E3m2, 6, 16}}, {{E2m1, 4, 16}}};
    return narrow[code];
  }
}

} // namespace

Result<ProductDescriptor> readProductDescriptor(uint32_t bits, ProductKind kind, unsigned blocks,
                                                bool sparse) {
  const auto field = [&](unsigned first, unsigned count) -> unsigned {
    return bits >> first & lowBits(count);
  };
  const bool scaled = kind >= ProductKind::Mxf8f6f4;
  if (scaled && field(31, 1) != 0)
    return fail(ErrorKind::Unsupported, "the emulator lacks products with a K of 96");

  const std::optional<FactorType> a = factorTypeOf(kind, field(7, 3));
  const std::optional<FactorType> b = factorTypeOf(kind, field(10, 3));
  constexpr Type accumulators[] = {Type::F16, Type::F32, Type::S32, Type::None};
  const Type accumulator = scaled ? Type::F32 : accumulators[field(4, 2)];
  if (!a || !b || (field(2, 1) != 0) != sparse || accumulator == Type::None ||
      (accumulator == Type::S32) != (kind == ProductKind::I8))
    return fail(ErrorKind::Fault,
                "the instruction descriptor {:#010x} does not fit this kind of product", bits);

  const ProductDescriptor product{
      .a = {*a, field(13, 1) != 0, field(15, 1) != 0, scaled ? field(29, 2) : 0},
      .b = {*b, field(14, 1) != 0, field(16, 1) != 0, scaled ? field(4, 2) : 0},
      .accumulator = accumulator,
      .saturates = field(3, 1) != 0,
      .sparse = sparse,
      .selector = sparse && !scaled ? field(0, 2) : 0,
      .scaleFormat = field(23, 1) != 0 ? ScaleFormat::Ue8m0 : ScaleFormat::Ue4m3,
      .m = 16 * field(24, 5),
      .n = 8 * field(17, 6)};
  if ((product.m != 64 * blocks && product.m != 128 * blocks) || (scaled && product.m == 64) ||
      product.n == 0 || product.n > 256 || product.n % (8 * blocks) != 0)
    return fail(ErrorKind::Fault,
                "no product of {} block{} has the descriptor's {} rows and {} columns", blocks,
                blocks == 1 ? "" : "s", product.m, product.n);
  if (sparse && (product.m != 128 * blocks || product.selector > (a->bits >= 16 ? 1 : 0)))
    return fail(ErrorKind::Unsupported,
                "the emulator lacks the metadata's layout for {} rows in a block and selector {}",
                product.m / blocks, product.selector);
  return product;
}

Result<SharedMatrix> readMatrixDescriptor(uint64_t bits, bool transposed) {
  constexpr unsigned rowBytes[] = {chunkBytes, 128, 128, 0, 64, 0, 32, 0};
  const unsigned mode = bits >> 61;
  if (rowBytes[mode] == 0)
    return fail(ErrorKind::Fault, "the matrix descriptor {:#018x} names no swizzle", bits);
  if ((bits >> 52 & 1) != 0)
    return fail(ErrorKind::Unsupported,
                "the emulator lacks matrix descriptors with an absolute address");
  return SharedMatrix::from(bits, rowBytes[mode], mode == 1 ? 32 : chunkBytes, transposed);
}

} // namespace irscope::emulator
