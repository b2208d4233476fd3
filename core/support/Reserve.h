#pragma once

#include <cstddef>
#include <vector>

namespace irscope {

/// Asks for huge pages: a large text's tokens take longer to fault in than to lex.
void preferHugePages(void *start, size_t bytes);

/// Room that stays unused costs no memory.
template <typename T> void reserveAtOnce(std::vector<T> &elements, size_t count) {
  elements.reserve(count);
  preferHugePages(elements.data(), count * sizeof(T));
}

} // namespace irscope
