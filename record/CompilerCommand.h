#pragma once

#include "core/producers/CompilerTool.h"
#include "core/support/Result.h"
#include "record/RecordOptions.h"

#include <optional>

namespace irscope {

/// A command that runs a compiler, and what that version understands.
class CompilerCommand {
public:
  enum class Dumps {
    /// Before each pass only, of the whole program.
    Trial,
    WholeProgram,
    /// Of what each pass runs on.
    Units,
  };

  enum class Elision { Kept, Dropped };

  /// None for a script, or any other program. It may ask the program for its help and version.
  /// Fails with BadInput where there is no such program, or `options.compiler` is no kind.
  static Result<std::optional<CompilerCommand>> recognize(const RecordOptions &options);

  const CompilerTool &tool() const { return *tool_; }
  /// Where the compiler is.
  const std::filesystem::path &path() const { return path_; }
  const std::string &version() const { return version_; }
  /// False for a program that only passes its last words on, such as cargo.
  bool isCompiler() const { return isCompiler_; }
  bool canDumpWholeProgram() const { return !wholeProgram_.empty(); }

  /// The words that make it dump. It may write into `scratch`.
  std::vector<std::string> flags(Dumps dumps, const std::filesystem::path &scratch) const;
  /// The command with those words, and without the user's that they replace.
  std::vector<std::string> with(const std::vector<std::string> &flags, Elision elision) const;
  /// Whether the user's flags leave constants or the like out of what it prints.
  bool elides() const { return with({}, Elision::Kept) != with({}, Elision::Dropped); }

private:
  CompilerCommand(const CompilerTool &tool, std::vector<std::string> words, size_t program,
                  std::filesystem::path path)
      : tool_(&tool), words_(std::move(words)), program_(program), path_(std::move(path)) {}

  bool probe(const RecordOptions &options);
  void chooseFlags(std::optional<std::string_view> help);

  const CompilerTool *tool_;
  std::vector<std::string> words_;
  /// The position of the compiler's name, after any launcher such as `env`.
  size_t program_;
  std::filesystem::path path_;
  bool isCompiler_ = true;
  std::string version_;
  std::vector<std::string_view> flags_;
  std::string_view wholeProgram_;
  bool hasPtxFolder_ = false;
};

} // namespace irscope
