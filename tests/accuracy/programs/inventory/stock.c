// LTO, with report.c: hidden functions that the link inlines, specializes and drops.

#define HIDDEN __attribute__((visibility("hidden")))

static int counts[32];
HIDDEN int threshold = 5;

HIDDEN int slotOf(const char *name) {
  unsigned hash = 7;
  while (*name != 0)
    hash = hash * 31 + (unsigned char)*name++;
  return (int)(hash % 32);
}

HIDDEN __attribute__((noinline)) int adjust(const int *slot, int by, int unused) {
  return counts[*slot] += by;
}

HIDDEN void forEachLow(void (*visit)(int, void *), void *state) {
  for (int slot = 0; slot < 32; ++slot)
    if (counts[slot] < threshold)
      visit(slot, state);
}

HIDDEN void clear(void) {
  __builtin_memset(counts, 0, sizeof counts);
}
