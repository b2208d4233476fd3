#pragma once

#include "replay/bundle/Job.h"

#include <map>
#include <string>
#include <vector>

namespace irscope::test {

/// A 64-bit register or literal of the host PTX.
struct Value {
  Value(int64_t literal) : text(std::to_string(literal)) {}
  explicit Value(std::string name) : text(std::move(name)) {}

  std::string text;
};

struct LaunchShape {
  int64_t blocks = 1;
  int64_t threads = 1;
  int64_t sharedBytes = 0;
  std::string kernel = "kernel";
  /// 0 for a launch with no clusters.
  int64_t clusterBlocks = 0;
};

/// Writes a bundle's host part, a statement at a time.
class HostCode {
public:
  Value argumentSlot(int index) { return load(Value("%arguments"), 8 * index); }
  void setResultSlots(const std::vector<Value> &values);

  Value call(const std::string &function, const std::vector<Value> &arguments = {});
  Value load(const Value &address, int offset, std::string_view type = "u64");
  void store(const Value &address, int offset, const Value &value, std::string_view type = "u64");
  Value compute(std::string_view instruction, const Value &left, const Value &right);
  Value add(const Value &left, const Value &right) { return compute("add.s64", left, right); }

  /// The address of a C string in a global.
  Value string(std::string_view text);
  /// The address of a global that the bundle's constants define.
  Value constant(const std::string &name);
  /// The address of an array on the stack.
  Value words(const std::vector<Value> &values);

  /// Launches a kernel of the module `module`, as MLIR's host code does.
  void launch(const LaunchShape &shape, const std::vector<Value> &parameters);

  /// What is written between these two runs `count` times.
  void beginLoop();
  void endLoop(int count);

  /// A job that takes each array as a Buffer. `kernelPtx` becomes the module `module`.
  Job job(std::vector<Array> buffers = {}, const std::string &kernelPtx = {}) const;

private:
  Value newRegister();

  std::map<std::string, size_t> arities_;
  std::string globals_;
  std::string body_;
  int names_ = 0;
  int stackBytes_ = 0;
};

template <typename Element> Array arrayOf(ElementType type, const std::vector<Element> &values) {
  const auto *bytes = reinterpret_cast<const std::byte *>(values.data());
  return {type, {std::ssize(values)}, {bytes, bytes + (values.size() * sizeof(Element))}};
}

inline Array ints(const std::vector<int32_t> &values) {
  return arrayOf(ElementType::I32, values);
}

/// The elements, converted.
std::vector<double> valuesOf(const Array &array);

} // namespace irscope::test
