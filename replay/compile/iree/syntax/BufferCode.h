#pragma once

#include "replay/compile/iree/syntax/IreeSyntax.h"

namespace irscope::iree {

/// The names of SSA values.
using Values = std::vector<std::string>;

/// A value and its type, as upstream spells them.
struct Operand {
  std::string name;
  std::string type;

  Shape shape() const { return Shape::read(type); }
  size_t rank() const { return shape().sizes.size(); }
};

/// Those of `%a, %b : type, type`. Fails unless they are from `least` to `most`.
Result<std::vector<Operand>> operandsIn(Tokens list, size_t least, size_t most);

/// Writes what replaces an operation as loops over memrefs, whether its operands are memrefs,
/// tensors or vectors. The match must outlive it.
class BufferCode {
public:
  explicit BufferCode(Match &match) : match_(match) {}

  /// Each gives the operand as a memref.
  Operand input(const Operand &operand);
  Operand output(const Operand &operand);
  /// For an output of which each thread or workgroup writes a part, and yet hands back the whole.
  Operand sharedOutput(const Operand &operand);

  /// Adds an operation with one result, and names that.
  std::string value(std::string_view operation);
  std::string index(int64_t number);
  /// `name` is without the dialect. Both operands are indexes.
  std::string arith(std::string_view name, const std::string &left, const std::string &right);
  std::string select(const std::string &condition, const std::string &either,
                     const std::string &other, std::string_view type);
  /// Of a memref or a tensor.
  Values sizesOf(const Operand &shaped);
  std::string load(const Operand &buffer, const Values &indexes);
  void store(const std::string &element, const Operand &buffer, const Values &indexes);
  void add(std::string_view text) { (code_ += text) += '\n'; }

  /// Runs the operation's region, whose block takes `%arguments`.
  Result<Values> runRegion(const Values &arguments, const std::vector<std::string> &resultTypes);

  /// Each goes on inside what it opens. A parallel loop may have no dimensions.
  Values enterParallel(const Values &sizes);
  std::string enterLoop(const std::string &lower, const std::string &upper);
  void enterIf(const std::string &condition);
  void leave();

  /// Closes all, and gives the operation's results the outputs that are tensors.
  Result<std::string> finish();
  /// Likewise, with these for its results.
  Result<std::string> finish(const std::vector<Operand> &results);

private:
  Operand bufferOf(const Operand &tensor);

  Match &match_;
  std::string code_;
  size_t depth_ = 0;
  std::vector<Operand> results_;
};

} // namespace irscope::iree
