#pragma once

#include "replay/debug/Values.h"

// How irscope spells what a probe saw.

namespace irscope {

/// `f32`, `4x?xi32`, `128xptr`.
std::string typeOf(const ValueHistory &history);

/// `%4: f32, computed 64 times`.
std::string describeHistory(const ValueHistory &history);

/// `x+16`, `shared+128`, `null`, `0x1003000000000`.
std::string describePointer(uint64_t address, const AddressNames &addresses);

/// The launch, block, thread and iteration: `1`, `3,0,0`, `17,0,0`, `2`.
std::array<std::string, 4> describePlace(const ValueHistory &history, const Occurrence &occurrence);

/// In nested brackets, with a line for each row of a matrix and `?` for an element that is not
/// known. A dimension above `longest` has `...` in its middle.
std::string describeSample(const ValueHistory &history, const Sample &sample,
                           const AddressNames &addresses, size_t longest);

} // namespace irscope
