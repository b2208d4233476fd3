// Loops, recursion, a switch, and internal functions whose callers the optimizer rewrites.
struct Pair {
  int key;
  float value;
};

extern void report(const char *what, int code) __attribute__((cold));
static int calls;
static const int weights[4] = {1, 3, 5, 7};

static void swap(struct Pair *a, struct Pair *b) {
  struct Pair t = *a;
  *a = *b;
  *b = t;
}

__attribute__((noinline)) static int keyOf(const struct Pair *pair, int unused) {
  return pair->key * weights[pair->key & 3];
}

void sort(struct Pair *pairs, int count) {
  for (int i = 1; i < count; ++i)
    for (int j = i; j > 0 && keyOf(&pairs[j], 0) < keyOf(&pairs[j - 1], 1); --j)
      swap(&pairs[j], &pairs[j - 1]);
  ++calls;
}

int isOdd(unsigned n);
int isEven(unsigned n) { return n == 0 ? 1 : isOdd(n - 1); }
int isOdd(unsigned n) { return n == 0 ? 0 : isEven(n - 1); }

int classify(int code) {
  switch (code) {
  case 0:
    return 10;
  case 1:
    return 20;
  case 2:
    return 35;
  case 3:
    return 41;
  default:
    report("} ; *** IR Dump After Nothing on classify ***", code);
    return -1;
  }
}

int triangle(int n) {
  int sum = 0;
  for (int i = 0; i < n; ++i)
    sum += i;
  return sum;
}
