// One function a section. Each may be given arrays of 256 elements and any scalars: the oracle
// drops the inputs on which it is undefined. Loops must end soon or leave their arrays.
#include <stdint.h>
// -----
int clamp_add(int a, int b, int low, int high) {
  int64_t sum = (int64_t)a + b;
  if (sum < low)
    return low;
  return sum > high ? high : (int)sum;
}
// -----
int16_t saturating_multiply(int16_t a, int16_t b) {
  if (a == INT16_MIN && b == INT16_MIN)
    return INT16_MAX;
  return (int16_t)((a * b + 0x4000) >> 15);
}
// -----
uint32_t next_power_of_two(uint32_t x) {
  if (x <= 1)
    return 1;
  x -= 1;
  for (int shift = 1; shift < 32; shift *= 2)
    x |= x >> shift;
  return x + 1;
}
// -----
int floor_divide(int a, int b) {
  int quotient = a / b;
  if (a % b != 0 && (a < 0) != (b < 0))
    quotient -= 1;
  return quotient;
}
// -----
uint64_t greatest_common_divisor(uint64_t a, uint64_t b) {
  while (b != 0) {
    uint64_t rest = a % b;
    a = b;
    b = rest;
  }
  return a;
}
// -----
int days_in_month(int year, int month) {
  static const uint8_t days[12] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
  if (month < 1 || month > 12)
    return -1;
  int leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
  return days[month - 1] + (month == 2 && leap);
}
// -----
uint32_t power_modulo(uint32_t base, uint32_t exponent, uint32_t modulus) {
  uint64_t result = 1 % modulus, factor = base % modulus;
  for (; exponent != 0; exponent >>= 1) {
    if (exponent & 1)
      result = result * factor % modulus;
    factor = factor * factor % modulus;
  }
  return (uint32_t)result;
}
// -----
uint32_t half_to_float_bits(uint16_t half) {
  uint32_t sign = (uint32_t)(half >> 15) << 31, exponent = (half >> 10) & 31, fraction = half & 1023;
  if (exponent == 31)
    return sign | 0x7f800000 | fraction << 13;
  if (exponent == 0)
    return sign;
  return sign | (exponent + 112) << 23 | fraction << 13;
}
// -----
int64_t align_offset(int64_t offset, uint8_t log_alignment, int32_t header) {
  int64_t mask = ((int64_t)1 << (log_alignment & 15)) - 1;
  return ((offset + header + mask) & ~mask) - header;
}
// -----
int execute(uint8_t opcode, int a, int b) {
  switch (opcode) {
  case 0: return a + b;
  case 1: return a - b;
  case 2: return a & b;
  case 7: return a >> (b & 31);
  case 8: return (int)((unsigned)a >> (b & 31));
  case 42: return b == 0 ? -1 : a % b;
  case 200: return (unsigned)a < (unsigned)b;
  default: return a;
  }
}
// -----
float smooth_step(float low, float high, float x) {
  float t = (x - low) / (high - low);
  t = t < 0 ? 0 : t > 1 ? 1 : t;
  return t * t * (3 - 2 * t);
}
// -----
double huber_loss(double error, double delta) {
  if (error != error)
    return 0;
  double size = error < 0 ? -error : error;
  return size <= delta ? 0.5 * error * error : delta * (size - 0.5 * delta);
}
// -----
int encode_utf8(uint32_t code, uint8_t *out) {
  if (code < 0x80) {
    out[0] = code;
    return 1;
  }
  if (code < 0x800) {
    out[0] = 0xc0 | code >> 6;
    out[1] = 0x80 | (code & 63);
    return 2;
  }
  if (code > 0xffff || (code >= 0xd800 && code < 0xe000))
    return 0;
  out[0] = 0xe0 | code >> 12;
  out[1] = 0x80 | (code >> 6 & 63);
  out[2] = 0x80 | (code & 63);
  return 3;
}
// -----
int encode_varint(int64_t value, uint8_t *out) {
  uint64_t bits = ((uint64_t)value << 1) ^ (uint64_t)(value >> 63);
  int count = 0;
  for (; bits >= 128; bits >>= 7)
    out[count++] = bits | 128;
  out[count] = bits;
  return count + 1;
}
// -----
void scaled_add(int n, float a, const float *x, float *y) {
  for (int i = 0; i < n; ++i)
    y[i] = a * x[i] + y[i];
}
// -----
float dot_in_fours(const float *x, const float *y, int n) {
  float sum = 0;
  int i = 0;
  for (; i + 4 <= n; i += 4)
    sum += (x[i] * y[i] + x[i + 1] * y[i + 1]) + (x[i + 2] * y[i + 2] + x[i + 3] * y[i + 3]);
  for (; i < n; ++i)
    sum += x[i] * y[i];
  return sum;
}
// -----
int find_largest(const int32_t *values, int n) {
  int best = -1;
  for (int i = 0; i < n; ++i)
    if (best < 0 || values[i] > values[best])
      best = i;
  return best;
}
// -----
int lower_bound(const int32_t *sorted, int n, int key) {
  int low = 0, high = n;
  while (low < high) {
    int middle = low + (high - low) / 2;
    if (sorted[middle] < key)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}
// -----
void insertion_sort(int16_t *values, int n) {
  for (int i = 1; i < n; ++i) {
    int16_t value = values[i];
    int j = i;
    for (; j > 0 && values[j - 1] > value; --j)
      values[j] = values[j - 1];
    values[j] = value;
  }
}
// -----
uint32_t adler_checksum(const uint8_t *data, uint32_t length) {
  uint32_t a = 1, b = 0;
  for (uint32_t i = 0; i < length; ++i) {
    a = (a + data[i]) % 65521;
    b = (b + a) % 65521;
  }
  return b << 16 | a;
}
// -----
uint16_t cyclic_redundancy(const uint8_t *data, int length, uint16_t state) {
  for (int i = 0; i < length; ++i) {
    state ^= data[i];
    for (int bit = 0; bit < 8; ++bit)
      state = state & 1 ? (state >> 1) ^ 0xa001 : state >> 1;
  }
  return state;
}
// -----
int parse_decimal(const int8_t *text, int length) {
  int value = 0, i = length > 0 && text[0] == '-';
  for (; i < length && i < 9 && text[i] >= '0' && text[i] <= '9'; ++i)
    value = value * 10 + (text[i] - '0');
  return length > 0 && text[0] == '-' ? -value : value;
}
// -----
int to_upper_case(uint8_t *text, int length) {
  int changed = 0;
  for (int i = 0; i < length; ++i)
    if (text[i] >= 'a' && text[i] <= 'z') {
      text[i] -= 32;
      ++changed;
    }
  return changed;
}
// -----
int run_lengths(const uint8_t *in, int n, uint8_t *out) {
  int written = 0;
  for (int i = 0; i < n;) {
    int run = 1;
    while (i + run < n && run < 3 && in[i + run] == in[i])
      ++run;
    out[written++] = run;
    out[written++] = in[i];
    i += run;
  }
  return written;
}
// -----
void histogram(const uint8_t *pixels, int n, uint32_t *bins) {
  for (int i = 0; i < n; ++i)
    bins[pixels[i] >> 4] += 1;
}
// -----
void gather_rows(const float *table, const int32_t *rows, int n, float *out) {
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < 4; ++j)
      out[i * 4 + j] = rows[i] < 0 ? 0 : table[rows[i] * 4 + j];
}
// -----
void matrix_vector(const double *matrix, const double *x, double *y, int rows, int columns) {
  for (int i = 0; i < rows; ++i) {
    double sum = 0;
    for (int j = 0; j < columns; ++j)
      sum += matrix[i * columns + j] * x[j];
    y[i] -= sum;
  }
}
// -----
void blur_row(const uint8_t *in, uint8_t *out, int width) {
  for (int x = 0; x < width; ++x) {
    int left = x == 0 ? 0 : x - 1, right = x + 1 == width ? x : x + 1;
    out[x] = (in[left] + 2 * in[x] + in[right] + 2) >> 2;
  }
}
// -----
void requantize(const int32_t *in, int8_t *out, int n, int16_t scale, int8_t zero) {
  for (int i = 0; i < n; ++i) {
    int64_t value = (((int64_t)in[i] * scale + 128) >> 8) + zero;
    out[i] = value < -128 ? -128 : value > 127 ? 127 : value;
  }
}
// -----
uint32_t add_long_numbers(uint32_t *sum, const uint32_t *addend, int words) {
  uint64_t carry = 0;
  for (int i = 0; i < words; ++i) {
    carry += (uint64_t)sum[i] + addend[i];
    sum[i] = (uint32_t)carry;
    carry >>= 32;
  }
  return (uint32_t)carry;
}
// -----
int keep_above(float *values, int n, float threshold) {
  int kept = 0;
  for (int i = 0; i < n; ++i)
    if (values[i] > threshold)
      values[kept++] = values[i] - threshold;
  return kept;
}
// -----
int64_t sum_in_tiles(const int16_t *values, int n) {
  int64_t total = 0;
  for (int start = 0; start < n; start += 32) {
    int end = n - start < 32 ? n : start + 32, partial = 0;
    for (int i = start; i < end; ++i)
      partial += values[i];
    total = total / 2 + partial;
  }
  return total;
}
