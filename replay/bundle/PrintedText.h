#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace irscope {

inline constexpr size_t maximumPrintedBytes = size_t{1} << 20;

/// Collects what a program prints. It keeps the first maximumPrintedBytes, and stands for the rest
/// with one more line, of hashes, so that texts which differ only there still differ.
class PrintedText {
public:
  PrintedText();
  ~PrintedText();

  void append(std::string_view text);
  /// The start of the last that is not empty.
  std::string_view lastLine() const { return line_.empty() ? previousLine_ : line_; }
  /// Nothing may be appended afterwards.
  std::string take();

private:
  struct Hashes;

  void endLine();

  std::string kept_;
  uint64_t totalBytes_ = 0;
  std::string line_;
  std::string previousLine_;
  std::unique_ptr<Hashes> hashes_;
};

/// A text of PrintedText that went past the limit, taken apart.
struct CutText {
  std::string_view kept;
  /// Of what was not kept.
  std::string_view restHash;
  /// Of all lines, in any order.
  std::string_view lineSetHash;

  /// None for a text that is whole.
  static std::optional<CutText> of(std::string_view text);
};

} // namespace irscope
