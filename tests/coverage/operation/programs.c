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
