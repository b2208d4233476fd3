#include "replay/bundle/PrintedText.h"

#include <fmt/format.h>

// irscope-run is copied to machines that have no libxxhash.
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>

namespace irscope {
namespace {

constexpr size_t longestKeptLine = 1024;
constexpr size_t hashDigits = 16;
/// The two hashes, the space between them, and `]` with its newline.
constexpr size_t endingBytes = (2 * hashDigits) + 3;

} // namespace

struct PrintedText::Hashes {
  XXH64_state_t rest{};
  XXH64_state_t line{};
  /// A sum, so that the order of the lines does not count.
  uint64_t lineSet = 0;
};

PrintedText::PrintedText() : hashes_(std::make_unique<Hashes>()) {
  XXH64_reset(&hashes_->rest, 0);
  XXH64_reset(&hashes_->line, 0);
}

PrintedText::~PrintedText() = default;

void PrintedText::append(std::string_view text) {
  const size_t keptBytes = std::min(text.size(), maximumPrintedBytes - kept_.size());
  kept_ += text.substr(0, keptBytes);
  XXH64_update(&hashes_->rest, text.data() + keptBytes, text.size() - keptBytes);
  totalBytes_ += text.size();

  while (true) {
    const std::string_view piece = text.substr(0, text.find('\n'));
    line_ += piece.substr(0, longestKeptLine - line_.size());
    XXH64_update(&hashes_->line, piece.data(), piece.size());
    if (piece.size() == text.size())
      return;
    endLine();
    text.remove_prefix(piece.size() + 1);
  }
}

void PrintedText::endLine() {
  hashes_->lineSet += XXH64_digest(&hashes_->line);
  XXH64_reset(&hashes_->line, 0);
  if (!line_.empty())
    std::swap(previousLine_, line_);
  line_.clear();
}

std::string PrintedText::take() {
  endLine();
  if (totalBytes_ > kept_.size())
    kept_ +=
        fmt::format("\n[{} more bytes are not kept; hashes {:016x} {:016x}]\n",
                    totalBytes_ - kept_.size(), XXH64_digest(&hashes_->rest), hashes_->lineSet);
  return std::move(kept_);
}

std::optional<CutText> CutText::of(std::string_view text) {
  if (text.size() < maximumPrintedBytes + endingBytes)
    return std::nullopt;
  const std::string_view ending = text.substr(text.size() - endingBytes);
  return CutText{text.substr(0, maximumPrintedBytes), ending.substr(0, hashDigits),
                 ending.substr(hashDigits + 1, hashDigits)};
}

} // namespace irscope
