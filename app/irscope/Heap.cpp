#include "app/irscope/Heap.h"

#include "core/support/Reserve.h"

#include <malloc.h>
#include <unistd.h>

#include <cstdlib>

namespace irscope {

// mimalloc in its place makes a query a quarter slower.
void tuneHeap() {
  constexpr int startBytes = 64 << 20;
  // With a heap for each thread, what one has freed is of no use to the next.
  mallopt(M_ARENA_MAX, 1);
  // Merging the fast bins of a large diff, as it is freed, would take a tenth of its time.
  mallopt(M_MXFAST, 0);
  mallopt(M_MMAP_THRESHOLD, 4 << 20);
  mallopt(M_TRIM_THRESHOLD, 2 * startBytes);

  // Faulting the heap in by small pages would take a third of a query's time.
  void *const end = sbrk(0);
  mallopt(M_TOP_PAD, startBytes);
  void *volatile growth = std::malloc(1 << 20);
  std::free(growth);
  preferHugePages(end, startBytes);
}

} // namespace irscope
