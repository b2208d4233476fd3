#include "core/support/Reserve.h"

#include <sys/mman.h>

#include <memory>

namespace irscope {

void preferHugePages(void *start, size_t bytes) {
  constexpr size_t hugePage = 2 << 20;
  if (bytes >= 8 * hugePage && std::align(hugePage, hugePage, start, bytes) != nullptr)
    madvise(start, bytes / hugePage * hugePage, MADV_HUGEPAGE);
}

} // namespace irscope
