#pragma once

#include "replay/bundle/Bundle.h"

#include <span>

namespace irscope {

/// What a function that is only declared takes, so that the runner can record its calls. It is the
/// contents of a bundle's constant: the JSON of one Signature, whose `entry` is the name to record.
///   Scalar   Its bits.
///   Buffer   A memref descriptor with as many dimensions as the shape, or with the role
///            `unrankedRole` a rank and the address of one. A function whose name starts with
///            `cInterfacePrefix` takes the address of either.
///   Pointer  An address, from which the rest of its allocation is recorded.
inline constexpr std::string_view unrankedRole = "unranked";
inline constexpr std::string_view cInterfacePrefix = "_mlir_ciface_";

/// The name of that constant, for the function that the host PTX calls as `symbol`.
inline std::string observationNameOf(std::string_view symbol) {
  return "irscope_observed_" + std::string(symbol);
}

inline Constant describeObserved(std::string_view symbol, const Signature &signature) {
  const std::string json = encodeSignatures({signature});
  const std::span bytes = std::as_bytes(std::span(json));
  return {observationNameOf(symbol), {bytes.begin(), bytes.end()}};
}

} // namespace irscope
