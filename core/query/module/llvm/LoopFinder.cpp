#include "core/query/module/llvm/LoopFinder.h"

#include "core/ir/Token.h"
#include "core/ir/llvm/LlvmCanonical.h"
#include "core/ir/llvm/LlvmOutline.h"
#include "core/support/Text.h"

#include <algorithm>
#include <numeric>
#include <unordered_set>

namespace irscope {
namespace {

/// In a function with more blocks, a loop's block is compared only with the first few that have
/// each of its traits. Its label is one, and so is each line.
constexpr size_t maxComparedBlocks = 256;
constexpr size_t maxHolders = 16;

/// The shapes of a block's lines and the spelling of its first, sorted.
std::vector<uint64_t> traitsOf(std::string_view block) {
  const std::vector<std::string_view> lines = splitLines(block);
  std::vector<uint64_t> traits{spellingOf(lines.front())};
  for (const std::string_view line : lines)
    traits.insert(traits.end(), {shapeOf(line), spellingOf(line)});
  std::ranges::sort(traits);
  return traits;
}

} // namespace

LoopFinder::LoopFinder(std::string function)
    : function_(std::move(function)), blocks_(splitBlocks(function_)) {
  std::ranges::transform(blocks_, std::back_inserter(traits_), traitsOf);
  for (size_t block = 0; block < blocks_.size() && blocks_.size() > maxComparedBlocks; ++block)
    for (const uint64_t trait : traits_[block])
      if (std::vector<size_t> &holders = holders_[trait];
          holders.size() < maxHolders && (holders.empty() || holders.back() != block))
        holders.push_back(block);
}

std::vector<size_t> LoopFinder::candidatesFor(const std::vector<uint64_t> &traits) const {
  std::vector<size_t> blocks(holders_.empty() ? blocks_.size() : 0);
  std::iota(blocks.begin(), blocks.end(), 0);
  for (const uint64_t trait : traits)
    if (const auto found = holders_.find(trait); found != holders_.end())
      blocks.insert(blocks.end(), found->second.begin(), found->second.end());
  std::ranges::sort(blocks);
  blocks.erase(std::ranges::unique(blocks).begin(), blocks.end());
  return blocks;
}

std::string LoopFinder::find(std::string_view loop) const {
  const std::vector<std::string_view> wanted = splitBlocks(loop);
  // The likeliest pairs are taken first, and each block only once.
  std::vector<std::tuple<double, size_t, size_t>> pairs;
  std::vector<uint64_t> common;
  for (size_t i = 0; i < wanted.size(); ++i) {
    const std::vector<uint64_t> traits = traitsOf(wanted[i]);
    for (const size_t j : candidatesFor(traits)) {
      common.clear();
      std::ranges::set_intersection(traits, traits_[j], std::back_inserter(common));
      if (common.size() > 1)
        pairs.emplace_back(-1.0 * common.size() / (traits.size() + traits_[j].size()), i, j);
    }
  }
  std::ranges::sort(pairs);
  std::vector<std::string_view> chosen(wanted.size());
  std::unordered_set<size_t> taken;
  for (const auto &[distance, i, j] : pairs)
    if (chosen[i].empty() && taken.insert(j).second)
      chosen[i] = blocks_[j];

  std::string text;
  size_t copied = 0;
  for (size_t i = 0; i < wanted.size(); ++i) {
    const size_t start = offsetIn(loop, wanted[i]);
    text.append(loop.substr(copied, start - copied)).append(chosen[i]);
    copied = start + wanted[i].size();
  }
  return text.append(loop.substr(copied));
}

} // namespace irscope
