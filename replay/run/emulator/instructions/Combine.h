#pragma once

#include "replay/run/emulator/instructions/FloatFormat.h"
#include "replay/run/emulator/instructions/Lanewise.h"

/// How `atom`, `red` and `redux` fold a value b into a value a.
namespace irscope::emulator::combine {

template <uint64_t (*function)(uint64_t, uint64_t)>
uint64_t bitwise(const Inputs &in, const Modes &) {
  return function(in.a, in.b);
}

inline uint64_t sum(const Inputs &in, const Modes &modes) {
  return ptx::isFloat(modes.type) ? applyToFloats(floatSum, in, modes) : in.a + in.b;
}

inline uint64_t minimum(const Inputs &in, const Modes &modes) {
  if (ptx::isFloat(modes.type))
    return applyToFloats(floatMinimum, in, modes);
  return exact(in.b, modes.type) < exact(in.a, modes.type) ? in.b : in.a;
}

inline uint64_t maximum(const Inputs &in, const Modes &modes) {
  if (ptx::isFloat(modes.type))
    return applyToFloats(floatMaximum, in, modes);
  return exact(in.b, modes.type) > exact(in.a, modes.type) ? in.b : in.a;
}

inline uint64_t increment(const Inputs &in, const Modes &modes) {
  return in.a >= extend(in.b, modes.type) ? 0 : in.a + 1;
}

inline uint64_t decrement(const Inputs &in, const Modes &modes) {
  return in.a == 0 || in.a > extend(in.b, modes.type) ? in.b : in.a - 1;
}

} // namespace irscope::emulator::combine
