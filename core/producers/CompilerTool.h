#pragma once

#include <string_view>
#include <vector>

namespace irscope {

/// How to make a compiler print its dumps. Patterns are RE2's, and match a whole word.
struct CompilerTool {
  /// What `--compiler` calls it.
  std::string_view name;
  /// The names of its programs.
  std::string_view programs;
  /// A program of another name that holds this text may be one too; its help then decides.
  std::string_view mark;
  /// The arguments that make it list the flags below, and print its version.
  std::vector<std::string_view> help{"--help-hidden"};
  std::vector<std::string_view> version{"--version"};
  /// The word that stands before each flag, or the start of the flag's own word if it ends in `=`.
  std::string_view flagPrefix;
  /// Each is a list of spellings, the newest first. A version that has none goes without, but for
  /// the first two, which dump the IR before and after each pass.
  std::vector<std::vector<std::string_view>> flags;
  /// The spellings of the flag that makes each dump show the whole program. Empty for a compiler
  /// whose first dump does so anyway, and which should never repeat it for each function.
  std::vector<std::string_view> wholeProgram;
  /// The user's flags that would contradict these.
  std::string_view replaced;
  /// Those that leave part of the IR out of the dumps, and out of the compiler's own output too.
  std::string_view eliding;
  /// Those of either kind whose value is the next word.
  std::string_view withValue;
  /// It works on several threads unless make's job server denies it them.
  bool heedsJobServer = false;
  /// A flag that ends in `=`, for a folder. Where a word has `cuda` in it, the compiler needs that
  /// to write its PTX to a file.
  std::string_view ptxFolderFlag;
  /// A replay may need the tools beside it, so it is remembered under its name.
  bool isRemembered = false;
};

} // namespace irscope
