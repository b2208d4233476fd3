// One function a section, beside those of the mutation sweep: loops that store under a condition,
// and straight code that can be vectorized.
// -----
void clip_in_place(float *values, int n, float limit) {
  for (int i = 0; i < n; ++i)
    if (values[i] * values[i] > limit * 0.25f)
      values[i] = values[i] * 0.5f - limit;
}
// -----
void copy_positive(const float *restrict in, float *restrict out, int n) {
  for (int i = 0; i < n; ++i)
    if (in[i] > 0)
      out[n - 1 - i] = in[i] + 2;
}
// -----
void rotate_pairs(const float *restrict in, float *restrict out, int n, float c, float s) {
  for (int i = 0; i < n; ++i) {
    out[2 * i] = c * in[2 * i] - s * in[2 * i + 1];
    out[2 * i + 1] = s * in[2 * i] + c * in[2 * i + 1];
  }
}
// -----
void add_where_larger(const float *restrict x, float *restrict y, int n) {
  for (int i = 0; i < n; ++i)
    if (x[i] > y[i])
      y[i] += 3 * x[i];
}
// -----
void mix_audio(const int16_t *left, const int16_t *right, int16_t *out, int n) {
  for (int i = 0; i < n; ++i) {
    int sample = (left[i] * 3 + right[i] * 5 + 4) >> 2;
    out[i] = sample > 32767 ? 32767 : sample < -32768 ? -32768 : sample;
  }
}
// -----
void reflect_at_wall(float *restrict position, const float *restrict speed, int n, float wall) {
  for (int i = 0; i < n; ++i)
    if (position[i] + speed[i] * 0.5f > wall)
      position[i] = 2 * wall - position[i];
}
// -----
void rgb_to_gray(const uint8_t *restrict rgb, uint8_t *restrict gray, int width) {
  for (int x = 0; x < width; ++x)
    gray[x] = (77 * rgb[3 * x] + 150 * rgb[3 * x + 1] + 29 * rgb[3 * x + 2] + 128) >> 8;
}
// -----
int64_t image_moment(const int16_t *image, int rows, int columns) {
  int64_t moment = 0;
  for (int y = 0; y < rows; ++y) {
    int line = 0;
    for (int x = 0; x < columns; ++x)
      line += image[y * columns + x] * (x + 1);
    moment += (int64_t)line * (y + 1);
  }
  return moment;
}
// -----
uint32_t hash_bytes(const uint8_t *data, int length) {
  uint32_t hash = 2166136261u;
  for (int i = 0; i < length; ++i)
    hash = (hash ^ data[i]) * 16777619u;
  return hash ^ hash >> 15;
}
// -----
void rising_slopes(const float *restrict signal, float *restrict slopes, int n) {
  for (int i = 1; i < n; ++i)
    if (signal[i] > signal[i - 1])
      slopes[i - 1] = (signal[i] - signal[i - 1]) * 4;
}
// -----
void make_heap(int32_t *heap, int n) {
  for (int start = n / 2 - 1; start >= 0; --start) {
    int32_t value = heap[start];
    int at = start;
    for (int child = 2 * at + 1; child < n; child = 2 * at + 1) {
      child += child + 1 < n && heap[child + 1] > heap[child];
      if (heap[child] <= value)
        break;
      heap[at] = heap[child];
      at = child;
    }
    heap[at] = value;
  }
}
// -----
void haar_step(const float *restrict in, float *restrict out, int n) {
  for (int i = 0; i < n; ++i) {
    out[i] = (in[2 * i] + in[2 * i + 1]) * 0.5f;
    out[n + i] = (in[2 * i] - in[2 * i + 1]) * 0.5f;
  }
}
// -----
void decode_deltas(const uint8_t *codes, int32_t *values, int n) {
  int32_t last = 0;
  for (int i = 0; i < n; ++i) {
    last += (codes[i] >> 1) ^ -(codes[i] & 1);
    values[i] = last;
  }
}
// -----
void evaluate_cubic(const float *x, const float *coefficients, float *out, int n) {
  for (int i = 0; i < n; ++i) {
    float value = 0;
    for (int k = 3; k >= 0; --k)
      value = value * x[i] + coefficients[k];
    out[i] = value;
  }
}
// -----
int count_crossings(const int16_t *samples, int n) {
  int count = 0;
  for (int i = 1; i < n; ++i)
    if ((samples[i] < 2) != (samples[i - 1] < 2))
      ++count;
  return count;
}
// -----
void blend_pixels(const uint8_t *restrict over, const uint8_t *restrict alpha, uint8_t *restrict under, int width) {
  for (int x = 0; x < width; ++x)
    under[x] = (over[x] * alpha[x] + under[x] * (256 - alpha[x]) + 127) >> 8;
}
// -----
void soft_threshold(const float *restrict in, float *restrict out, int n) {
  for (int i = 0; i < n; ++i)
    if (in[i] * in[i] > 0.0625f)
      out[i] = in[i] > 0 ? in[i] - 0.25f : in[i] + 0.25f;
}
// -----
void second_differences(const float *restrict in, float *restrict out, int n) {
  for (int i = 1; i + 1 < n; ++i)
    out[i - 1] = in[i - 1] - 2 * in[i] + in[i + 1];
}
// -----
uint32_t fletcher_sum(const uint16_t *data, int words) {
  uint32_t low = 0, high = 0;
  for (int i = 0; i < words; ++i) {
    low += data[i];
    high += data[i] * (uint32_t)(words - i);
  }
  return high << 16 ^ low;
}
// -----
void column_sums(const int32_t *restrict table, int32_t *restrict sums, int rows, int columns) {
  for (int y = 0; y < rows; ++y)
    for (int x = 0; x < columns; ++x)
      sums[x] += table[y * columns + x] - y;
}
// -----
int count_inversions(const int32_t *keys, int n) {
  int count = 0;
  for (int i = 1; i < n; ++i)
    for (int j = 0; j < i; ++j)
      count += keys[j] > keys[i];
  return count;
}
// -----
void complex_squares(const float *restrict in, float *restrict out, int n) {
  for (int i = 0; i < n; ++i) {
    out[2 * i] = in[2 * i] * in[2 * i] - in[2 * i + 1] * in[2 * i + 1];
    out[2 * i + 1] = 2 * in[2 * i] * in[2 * i + 1];
  }
}
// -----
void keep_peaks(const float *restrict signal, float *restrict peaks, int n) {
  for (int i = 1; i + 1 < n; ++i)
    if ((signal[i] > signal[i - 1]) & (signal[i] > signal[i + 1]))
      peaks[i] = signal[i] * 3;
}
// -----
void gray_codes(const uint32_t *numbers, uint32_t *codes, int n) {
  for (int i = 0; i < n; ++i) {
    uint32_t number = numbers[i] + 5 * i;
    codes[i] = number ^ number >> 1;
  }
}
// -----
int best_run(const int16_t *gains, int n) {
  int best = 0, run = 0;
  for (int i = 0; i < n; ++i) {
    run = run + gains[i] - 1 > 0 ? run + gains[i] - 1 : 0;
    if (run > best)
      best = run;
  }
  return best;
}
// -----
void update_minima(const float *restrict costs, float *restrict best, int n, float toll) {
  for (int i = 0; i < n; ++i)
    if (costs[i] + toll * 0.125f < best[i])
      best[i] = costs[i] + toll * 0.125f;
}
