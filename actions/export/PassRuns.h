#pragma once

#include "core/producers/Producer.h"
#include "core/query/history/History.h"

#include <map>

namespace irscope {

/// Gives the name that `opt -passes` has for each of these classes of LLVM; empty for one that it
/// does not know.
using PassNamer =
    std::function<Result<std::vector<std::string>>(const std::vector<std::string> &classes)>;

/// A command line that runs passes, without its input.
struct PassCommand {
  std::vector<std::string> words;
  /// How it may fall short of what the compiler did.
  std::vector<std::string> warnings;

  /// Quoted for a shell.
  std::string text() const;
};

/// One level of a pipeline's nesting.
struct Level {
  /// `func.func`, or LLVM's `cgscc`, `function` or `loop`.
  std::string name;
  SymbolId unit = noSymbol;
};

/// An adaptor only runs passes on nested units, and prints without them, also where it stands in a
/// wrapper's options. So no pipeline can name it or that wrapper.
bool isUnwritable(const Stage &stage);

/// Says how a trace's stages would be written in a pipeline.
class PassRuns {
public:
  /// The trace and its history must outlive the result.
  static Result<PassRuns> of(const Trace &trace, const History &history, const PassNamer &namer);

  /// `cse{option=1}`. Fails with Unsupported where the log does not say, or says something that is
  /// no pass.
  Result<std::string> passOf(const Stage &stage) const;
  /// From the outermost, which for MLIR is the root.
  std::vector<Level> nestingOf(const Stage &stage) const;
  /// Whether the log shows all that holds the stage's unit.
  bool showsNesting(const Stage &stage) const;

  const ProducerDetector &producer() const { return producer_; }

  /// The command for a pipeline of passes like the stage's, with a warning if they lack options.
  PassCommand commandFor(const Stage &stage, const std::string &pipeline) const;

private:
  explicit PassRuns(const History &history) : history_(history) {}

  const History &history_;
  std::map<std::string, std::string> llvmNames_;
  /// That of a recording; else empty.
  std::string command_;
  /// By pass, for a recording whose headers have no options.
  std::map<std::string, std::optional<std::string>> recordedOptions_;
  ProducerDetector producer_;
  bool showsOptions_ = false;
};

} // namespace irscope
