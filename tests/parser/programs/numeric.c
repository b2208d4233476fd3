// Loops that are vectorized, unswitched, unrolled, or replaced by calls.
void scale(float *restrict out, const float *restrict in, float factor, int count) {
  for (int i = 0; i < count; ++i)
    out[i] = in[i] * factor;
}

void clear(char *bytes, long count) {
  for (long i = 0; i < count; ++i)
    bytes[i] = 0;
}

void multiply(int *c, const int *a, const int *b, int n, int accumulate) {
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < 4; ++j) {
      int sum = accumulate ? c[i * 4 + j] : 0;
      for (int k = 0; k < n; ++k)
        sum += a[i * n + k] * b[k * 4 + j];
      c[i * 4 + j] = sum;
    }
}

static unsigned gcd(unsigned a, unsigned b) { return b == 0 ? a : gcd(b, a % b); }

unsigned lcm(unsigned a, unsigned b) { return a / gcd(a, b) * b; }

int length(const char *text) {
  int n = 0;
  while (text[n] != 0 && n < 100)
    ++n;
  return n;
}
