// oracle ORIGINAL.so MUTANT.so SYMBOL INPUTS RESULT ARGUMENT... [=CONSTANT...]
//
// Prints the first input on which the original is defined and the mutant does something else, or
// `same`. ORIGINAL.so also has `call(function, arguments, result)`, which knows the signature.
// A value is spelled KIND:TYPE[:SIZE...], as in `s:i32` or `m:f32:4:-1`. The kinds are scalar,
// pointer, memref, tensor and void, and -1 is a dynamic size.

#include <dlfcn.h>
#include <math.h>
#include <setjmp.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>

enum { maxArguments = 8, maxRank = 2, pointerElements = 256, roomBytes = 1 << 16 };
/// No 32-bit index reaches across it.
static const size_t guardBytes = (size_t)1 << 36;

typedef struct {
  char kind;
  bool isFloat;
  int bytes, rank;
  int64_t shape[maxRank];

  /// Between two guards.
  char *room;
  int64_t sizes[maxRank];
  size_t totalBytes;
  char initial[roomBytes];
  /// A pointer, or a memref's descriptor.
  int64_t passed[3 + 2 * maxRank];
} Value;

typedef struct {
  size_t used;
  char bytes[maxArguments * roomBytes];
} Outputs;

static Value result, arguments[maxArguments];
static int argumentCount, constantCount;
static int64_t constants[256];
static void (*call)(void *function, void **arguments, void *result);

static uint64_t draw(void) {
  static uint64_t state;
  uint64_t bits = state += 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

enum { tiny, small, signedSmall, nearConstant, edge, anyWidth, anyBits, styleCount };

static uint64_t drawInteger(int style, int bits) {
  switch (style) {
  case tiny:
    return draw() % 4;
  case small:
    return draw() % 72;
  case signedSmall:
    return draw() % 33 - 16;
  case nearConstant:
    return (uint64_t)constants[draw() % constantCount] + draw() % 3 - 1;
  case edge:
    return (draw() % 2 << (bits - 1)) + draw() % 5 - 2;
  case anyWidth:
    return (uint64_t)((int64_t)draw() >> draw() % 64);
  default:
    return draw();
  }
}

static double drawFloat(int style) {
  static const double edges[] = {0.0, -0.0, 1, -1, INFINITY, -INFINITY, NAN, 1e30, -1e30, 1e-30};
  const double unit = (double)(int64_t)draw() * 0x1p-63;
  switch (style) {
  case edge:
    return edges[draw() % (sizeof edges / sizeof *edges)];
  case anyWidth:
    return ldexp(unit, draw() % 24 - 8);
  case anyBits:
    return unit;
  default:
    return (double)(int64_t)drawInteger(style, 64);
  }
}

static void drawValue(Value *value, int64_t dynamicSize) {
  size_t count = value->kind == 'p' ? pointerElements : 1;
  for (int axis = 0; axis < value->rank; ++axis)
    count *= value->sizes[axis] = value->shape[axis] < 0 ? dynamicSize : value->shape[axis];
  value->totalBytes = count * value->bytes;

  const int usual = draw() % styleCount;
  const bool mixes = draw() % 2;
  for (size_t index = 0; index < count; ++index) {
    const int style = mixes && draw() % 4 == 0 ? (int)(draw() % styleCount) : usual;
    char *element = value->initial + index * value->bytes;
    if (!value->isFloat)
      memcpy(element, &(uint64_t){drawInteger(style, 8 * value->bytes)}, value->bytes);
    else if (value->bytes == sizeof(float))
      memcpy(element, &(float){drawFloat(style)}, sizeof(float));
    else
      memcpy(element, &(double){drawFloat(style)}, sizeof(double));
  }
}

static void drawInput(void) {
  int largestSize = 72;
  for (int index = 0; index < argumentCount; ++index)
    if (arguments[index].rank > 1)
      largestSize = 20;
  const int64_t dynamicSize = draw() % largestSize;
  for (int index = 0; index < argumentCount; ++index)
    drawValue(&arguments[index], dynamicSize);
}

/// Puts an array against one of its guards, so that the least overrun on that side faults.
static void *pass(Value *value, bool atEnd) {
  if (value->kind == 's')
    return value->initial;
  char *data = value->room + (atEnd ? roomBytes - value->totalBytes : 0);
  memcpy(data, value->initial, value->totalBytes);
  value->passed[0] = value->passed[1] = (int64_t)data;
  value->passed[2] = 0;
  int64_t stride = 1;
  for (int axis = value->rank; axis-- > 0; stride *= value->sizes[axis]) {
    value->passed[3 + axis] = value->sizes[axis];
    value->passed[3 + value->rank + axis] = stride;
  }
  return value->passed;
}

/// All NaNs count as one, since the IR leaves their bits open.
static void record(Outputs *outputs, const Value *type, const void *data, size_t bytes) {
  if (bytes > sizeof outputs->bytes - outputs->used)
    raise(SIGSEGV);
  char *copy = memcpy(outputs->bytes + outputs->used, data, bytes);
  outputs->used += bytes;
  for (char *at = copy; type->isFloat && at < copy + bytes; at += type->bytes) {
    float narrow = 0;
    double wide = 0;
    memcpy(type->bytes == sizeof narrow ? (void *)&narrow : &wide, at, type->bytes);
    if (isnan(narrow) || isnan(wide))
      memset(at, 0xff, type->bytes);
  }
}

static void recordResult(Outputs *outputs, const int64_t *returned) {
  if (result.kind == 's')
    record(outputs, &result, returned, result.bytes);
  if (result.kind != 't')
    return;
  size_t bytes = result.bytes;
  for (int axis = 0; axis < result.rank; ++axis)
    bytes *= returned[3 + axis];
  static const Value integers;
  record(outputs, &integers, returned + 3, result.rank * sizeof *returned);
  record(outputs, &result, (char *)returned[1] + returned[2] * result.bytes, bytes);
}

static sigjmp_buf escape;
/// Negative outside a run.
static volatile sig_atomic_t ticks = -1;

static void onSignal(int signal) {
  if (signal == SIGVTALRM && (ticks < 0 || ++ticks < 3))
    return;
  if (ticks < 0)
    _Exit(2);
  ticks = -1;
  siglongjmp(escape, signal);
}

/// Gives the signal that ended the run, or zero.
static int run(void *function, bool atEnd, Outputs *outputs) {
  void *passed[maxArguments];
  for (int index = 0; index < argumentCount; ++index)
    passed[index] = pass(&arguments[index], atEnd);
  int64_t returned[3 + 2 * maxRank] = {0};
  outputs->used = 0;
  switch (sigsetjmp(escape, 0)) {
  case 0:
    break;
  case SIGVTALRM:
    return SIGVTALRM;
  default:
    return SIGSEGV;
  }
  ticks = 0;
  call(function, passed, returned);
  recordResult(outputs, returned);
  ticks = -1;
  for (Value *value = arguments; value < arguments + argumentCount; ++value)
    if (value->kind == 'p' || value->kind == 'm')
      record(outputs, value, (char *)value->passed[0], value->totalBytes);
  return 0;
}

static void catchSignals(void) {
  static char stack[1 << 16];
  sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
  const struct sigaction action = {.sa_handler = onSignal,
                                   .sa_flags = SA_NODEFER | SA_ONSTACK | SA_RESTART};
  const int signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGVTALRM};
  for (size_t index = 0; index < sizeof signals / sizeof *signals; ++index)
    sigaction(signals[index], &action, NULL);
  const struct timeval tick = {.tv_usec = 10000};
  setitimer(ITIMER_VIRTUAL, &(struct itimerval){tick, tick}, NULL);
}

static void parseValue(const char *text, Value *value) {
  char type = 0;
  int bits = 0;
  const int fields = sscanf(text, "%c:%c%d:%ld:%ld", &value->kind, &type, &bits, &value->shape[0],
                            &value->shape[1]);
  value->isFloat = type == 'f';
  value->bytes = bits / 8;
  value->rank = fields > 3 ? fields - 3 : 0;
  char *reserved = mmap(NULL, 2 * guardBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  value->room = reserved + guardBytes;
  if (reserved == MAP_FAILED || mprotect(value->room, roomBytes, PROT_READ | PROT_WRITE) != 0) {
    perror("oracle: cannot map an array");
    exit(2);
  }
}

static void *load(const char *library, const char *symbol) {
  void *handle = dlopen(library, RTLD_NOW | RTLD_LOCAL);
  void *function = handle ? dlsym(handle, symbol) : NULL;
  if (!function) {
    fprintf(stderr, "oracle: %s\n", dlerror());
    exit(2);
  }
  return function;
}

static void printInput(const char *verdict, int number) {
  printf("%s on input %d:", verdict, number);
  for (const Value *value = arguments; value < arguments + argumentCount; ++value) {
    int64_t bits = 0;
    memcpy(&bits, value->initial, value->bytes);
    const int unused = 64 - 8 * value->bytes;
    float narrow;
    double wide;
    memcpy(&narrow, &bits, sizeof narrow);
    memcpy(&wide, &bits, sizeof wide);
    if (value->kind != 's')
      printf(" [%zu]", value->totalBytes / value->bytes);
    else if (value->isFloat)
      printf(" %g", value->bytes == sizeof narrow ? narrow : wide);
    else
      printf(" %ld", (int64_t)((uint64_t)bits << unused) >> unused);
  }
  puts("");
}

int main(int count, char **words) {
  void *original = load(words[1], words[3]), *mutant = load(words[2], words[3]);
  call = (void (*)(void *, void **, void *))load(words[1], "call");
  parseValue(words[5], &result);
  constants[constantCount++] = 0;
  for (int index = 6; index < count; ++index)
    if (words[index][0] != '=')
      parseValue(words[index], &arguments[argumentCount++]);
    else if (constantCount < (int)(sizeof constants / sizeof *constants))
      constants[constantCount++] = strtoll(words[index] + 1, NULL, 10);
  catchSignals();

  static Outputs expected, actual;
  int defined = 0;
  for (int number = 0, inputs = atoi(words[4]); number < inputs; ++number) {
    drawInput();
    if (run(original, true, &expected) != 0 || run(original, false, &expected) != 0)
      continue;
    ++defined;
    for (int atEnd = 0; atEnd < 2; ++atEnd) {
      const int signal = run(mutant, atEnd, &actual);
      if (signal != 0 || actual.used != expected.used ||
          memcmp(actual.bytes, expected.bytes, expected.used) != 0) {
        printInput(signal == 0 ? "differs" : signal == SIGVTALRM ? "hangs" : "crashes", number);
        return 0;
      }
    }
  }
  printf("same on %d inputs\n", defined);
  return 0;
}
