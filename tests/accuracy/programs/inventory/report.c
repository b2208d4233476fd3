#include <stdio.h>
#include <stdlib.h>

int slotOf(const char *name);
int adjust(const int *slot, int by, int unused);
void forEachLow(void (*visit)(int, void *), void *state);

static void mark(int slot, void *state) {
  *(unsigned *)state |= 1U << slot;
}

unsigned lowSlots(void) {
  unsigned mask = 0;
  forEachLow(mark, &mask);
  return mask;
}

int sell(const char *name, int count) {
  const int slot = slotOf(name);
  const int left = adjust(&slot, -count, 0);
  if (left < 0) {
    fprintf(stderr, "out of %s\n", name);
    exit(1);
  }
  return left;
}
