// Host code: out[i] = sqrt(|the mean of in[i] to in[i + 2]|). Gives how many means are negative.
#include <math.h>

static float mean(const float *window) { return (window[0] + window[1] + window[2]) / 3; }

int smooth(const float *restrict in, float *restrict out, int n) {
  int negatives = 0;
  for (int i = 0; i < n; ++i) {
    const float value = mean(in + i);
    negatives += value < 0;
    out[i] = sqrtf(fabsf(value));
  }
  return negatives;
}
