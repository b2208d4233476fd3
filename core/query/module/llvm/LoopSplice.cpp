#include "core/query/module/llvm/LoopSplice.h"

#include "core/ir/llvm/LlvmOutline.h"
#include "core/query/module/llvm/ValueNumbering.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <set>

namespace irscope {
namespace {

using Blocks = std::vector<LlvmBlock>;
using Names = std::set<std::string>;

/// Each dump costs about the function's size for each of its loops.
constexpr size_t maxBytesTimesDumps = size_t{1} << 26;

/// A preheader, the blocks of its loop from the header on, and the exit blocks in their order.
struct Loop {
  LlvmBlock preheader;
  Blocks body;
  Blocks exits;

  Blocks all() const {
    Blocks blocks{preheader};
    blocks.insert(blocks.end(), body.begin(), body.end());
    blocks.insert(blocks.end(), exits.begin(), exits.end());
    return blocks;
  }
};

size_t numberOf(const std::string &name) {
  return std::strtoull(name.c_str() + 1, nullptr, 10);
}

std::vector<std::string> numberedIn(const LlvmBlock &block) {
  std::vector<std::string> names = block.definitions();
  std::erase_if(names, std::not_fn(isNumberedValue));
  return names;
}

Names definedIn(const Blocks &blocks) {
  Names names;
  for (const LlvmBlock &block : blocks)
    for (const std::string &name : block.definitions())
      names.insert(name);
  return names;
}

/// Numbers rise through a function. Where a block with none stands does not matter.
void sortByNumbers(std::span<LlvmBlock> blocks) {
  std::map<std::string, size_t> places;
  for (const LlvmBlock &block : blocks) {
    const std::vector<std::string> names = numberedIn(block);
    places[block.label] = names.empty() ? SIZE_MAX : numberOf(names.front());
  }
  std::ranges::sort(blocks, {}, [&](const LlvmBlock &block) {
    return std::tie(places.at(block.label), block.label);
  });
}

Blocks readBlocks(std::string_view text) {
  Blocks blocks;
  Names labels;
  for (const std::string_view lines : splitBlocks(text))
    // A dump repeats an exit block for each way to it.
    if (LlvmBlock block = LlvmBlock::read(lines);
        !block.instructions.empty() && labels.insert(block.label).second)
      blocks.push_back(std::move(block));
  return blocks;
}

std::optional<Loop> readLoop(std::string_view dump, const std::string &entryLabel) {
  const size_t bodyStart = std::min(dump.find("; Loop:"), dump.size());
  const size_t exitsStart = std::min(dump.find("; Exit blocks", bodyStart), dump.size());
  const Blocks before = readBlocks(dump.substr(0, bodyStart));
  if (before.size() != 1)
    return std::nullopt;
  Loop loop{before.front(), readBlocks(dump.substr(bodyStart, exitsStart - bodyStart)),
            readBlocks(dump.substr(exitsStart))};
  if (loop.preheader.label.empty())
    loop.preheader.label = entryLabel;
  if (loop.body.empty() || std::ranges::count(loop.all(), "", &LlvmBlock::label) != 0)
    return std::nullopt;
  sortByNumbers(loop.exits);
  return loop;
}

/// The edges between a function's blocks, by their labels.
class ControlFlow {
public:
  explicit ControlFlow(const Blocks &blocks) : blocks_(blocks) {
    for (const LlvmBlock &block : blocks) {
      byLabel_.emplace(block.label, &block);
      for (const std::string &next : successors_[block.label] = block.successors())
        predecessors_[next].insert(block.label);
    }
  }

  const Names &predecessorsOf(const std::string &label) { return predecessors_[label]; }

  std::optional<Loop> loopAfter(const LlvmBlock &preheader) {
    if (successors_[preheader.label].size() != 1)
      return std::nullopt;
    const std::string header = successors_[preheader.label].front();
    std::vector<std::string> pending(predecessors_[header].begin(), predecessors_[header].end());
    std::erase(pending, preheader.label);
    if (pending.empty())
      return std::nullopt;
    Names inside{header};
    while (!pending.empty()) {
      const std::string label = std::move(pending.back());
      pending.pop_back();
      if (label == blocks_.front().label)
        return std::nullopt;
      if (inside.insert(label).second)
        pending.insert(pending.end(), predecessors_[label].begin(), predecessors_[label].end());
    }
    std::set<const LlvmBlock *> near;
    for (const std::string &label : inside) {
      near.insert(byLabel_[label]);
      for (const std::string &next : successors_[label])
        near.insert(byLabel_[next]);
    }
    near.erase(nullptr);
    Loop loop{preheader};
    for (const LlvmBlock *block : near)
      if (inside.contains(block->label))
        loop.body.insert(block->label == header ? loop.body.begin() : loop.body.end(), *block);
      else
        loop.exits.push_back(*block);
    return loop;
  }

private:
  const Blocks &blocks_;
  std::map<std::string, const LlvmBlock *> byLabel_;
  std::map<std::string, std::vector<std::string>> successors_;
  std::map<std::string, Names> predecessors_;
};

bool haveSameShape(const LlvmBlock &a, const LlvmBlock &b) {
  const auto shape = [](const std::string &instruction) {
    return withNames(instruction, [](const std::string &) { return "%"; });
  };
  return std::ranges::equal(a.instructions, b.instructions, {}, shape, shape);
}

/// One guess at where a dumped loop belongs: in the place of `old`, in `function`.
class Splice {
public:
  Splice(const Blocks &function, const Loop &old, const Loop &dumped, size_t firstNumber)
      : function_(function), old_(old), dumped_(dumped), firstNumber_(firstNumber),
        gone_(definedIn(old.all())), fresh_(definedIn(dumped.all())) {}

  std::optional<Blocks> run(const Names &entrances) {
    if (old_.exits.size() != dumped_.exits.size() || !renumberTheRest())
      return std::nullopt;
    renaming_[old_.preheader.label] = dumped_.preheader.label;
    if (!pairExits(entrances))
      return std::nullopt;
    pairValues();

    Blocks blocks = dumped_.all();
    for (LlvmBlock block : function_) {
      if (gone_.contains(block.label))
        continue;
      block.label = renamed(block.label);
      for (std::string &instruction : block.instructions)
        instruction = withNames(instruction, [&](const auto &name) { return renamed(name); });
      blocks.push_back(std::move(block));
    }
    const auto entry = std::ranges::find(blocks, function_.front().label, &LlvmBlock::label);
    if (lostAValue_ || entry == blocks.end())
      return std::nullopt;
    std::iter_swap(blocks.begin(), entry);
    sortByNumbers(std::span(blocks).subspan(1));
    return blocks;
  }

private:
  std::string renamed(const std::string &name) {
    if (const auto found = renaming_.find(name); found != renaming_.end())
      return found->second;
    lostAValue_ |= gone_.contains(name);
    return name;
  }

  /// The other blocks must fill the gaps between the dump's numbers, each in one piece.
  bool renumberTheRest() {
    size_t next = firstNumber_;
    const auto isTaken = [&] { return fresh_.contains(fmt::format("%{}", next)); };
    const auto skipTaken = [&] {
      while (isTaken())
        ++next;
    };
    for (const LlvmBlock &block : function_) {
      if (gone_.contains(block.label))
        continue;
      skipTaken();
      for (const std::string &name : block.definitions()) {
        if (isNumberedValue(name) ? isTaken() : fresh_.contains(name))
          return false;
        if (isNumberedValue(name))
          renaming_[name] = fmt::format("%{}", next++);
      }
      for (size_t i = 0; i < block.unseenValues; ++i, ++next)
        if (isTaken())
          return false;
    }
    skipTaken();
    return std::ranges::none_of(fresh_, [&](const std::string &name) {
      return isNumberedValue(name) && numberOf(name) >= next;
    });
  }

  /// Says whether control then enters and leaves the dumped blocks as it did the old ones.
  bool pairExits(const Names &entrances) {
    Blocks others = dumped_.exits;
    std::erase_if(others, [&](const LlvmBlock &exit) { return keepsItsName(exit.label); });
    auto next = others.begin();
    for (const LlvmBlock &exit : old_.exits) {
      if (!keepsItsName(exit.label) && next == others.end())
        return false;
      renaming_[exit.label] = keepsItsName(exit.label) ? exit.label : next++->label;
    }
    const auto agree = [&](const auto &before, const std::vector<std::string> &after) {
      Names names;
      for (const std::string &name : before)
        names.insert(renamed(name));
      return names == Names(after.begin(), after.end());
    };
    return agree(entrances, dumped_.preheader.statedPredecessors) &&
           std::ranges::all_of(old_.exits, [&](const LlvmBlock &exit) {
             const LlvmBlock *twin = twinOf(exit);
             return twin && agree(exit.successors(), twin->successors());
           });
  }

  const LlvmBlock *twinOf(const LlvmBlock &exit) {
    const auto twin = std::ranges::find(dumped_.exits, renamed(exit.label), &LlvmBlock::label);
    return twin == dumped_.exits.end() ? nullptr : &*twin;
  }

  bool keepsItsName(const std::string &name) const {
    return !isNumberedValue(name) && gone_.contains(name) && fresh_.contains(name);
  }

  /// Finds the old blocks' values among the dumped ones, since the rest may use them.
  void pairValues() {
    const ValueNumbering before(old_.all(), renaming_);
    const ValueNumbering after(dumped_.all(), {});
    for (const std::string &name : gone_)
      if (keepsItsName(name))
        renaming_.emplace(name, name);
    for (const LlvmBlock &exit : old_.exits)
      if (const LlvmBlock &twin = *twinOf(exit); haveSameShape(exit, twin))
        for (size_t i = 0; i < exit.instructions.size(); ++i)
          renaming_.emplace(resultOf(exit.instructions[i]), resultOf(twin.instructions[i]));
    for (const LlvmBlock &block : old_.all()) {
      const auto twin = renaming_.find(block.label);
      for (const std::string &name : block.definitions())
        if (const auto like = before.find(name, after, twin == renaming_.end() ? "" : twin->second))
          renaming_.emplace(name, *like);
    }
  }

  const Blocks &function_;
  const Loop &old_;
  const Loop &dumped_;
  size_t firstNumber_;
  Names gone_;
  Names fresh_;
  /// From the function's names to those that the dump would give.
  Renaming renaming_;
  bool lostAValue_ = false;
};

/// Does to the blocks around a loop what rotation does, and no dump of the loop shows: the old
/// preheader runs the header's first turn, and a new preheader and a new exit block come between.
class Rotation {
public:
  /// `names` counts the values that rotations have made up.
  static std::optional<Rotation> of(const Loop &loop, ControlFlow &flow, size_t &names) {
    const LlvmBlock &header = loop.body.front();
    const std::vector<std::string> ways = header.successors();
    const auto isWay = [&](const LlvmBlock &block) {
      return std::ranges::count(ways, block.label);
    };
    const auto exit = std::ranges::find_if(loop.exits, isWay);
    if (ways.size() != 2 || exit == loop.exits.end() || isWay(header) != 0 ||
        flow.predecessorsOf(exit->label).size() != 1)
      return std::nullopt;
    return Rotation(loop, *exit, names);
  }

  size_t numberedCopies() const { return copies_.size(); }
  const Loop &loop() const { return loop_; }
  const std::string &guardLabel() const { return guard_.label; }

  /// `kept` is how many of the numbered copies LLVM did not fold away. Which ones is not known.
  Blocks applyTo(Blocks function, size_t kept) const {
    Renaming numbers;
    for (const std::string &name : kept == copies_.size() ? copies_ : Names())
      numbers[name] = fmt::format("%{}", unusedNumber + numbers.size());
    for (LlvmBlock &block : function) {
      if (block.label != guard_.label && block.label != join_.label)
        continue;
      block = block.label == guard_.label ? guard_ : join_;
      block.unseenValues += block.label == guard_.label ? kept - numbers.size() : 0;
      for (std::string &instruction : block.instructions)
        instruction = withNames(instruction, [&](const std::string &name) {
          return numbers.contains(name) ? numbers.at(name) : name;
        });
    }
    return function;
  }

private:
  static constexpr size_t unusedNumber = size_t{1} << 32;

  Rotation(const Loop &loop, const LlvmBlock &exit, size_t &names)
      : loop_(loop), guard_(loop.preheader), join_(exit) {
    const auto newName = [&] { return fmt::format("%rotated.{}", names++); };
    const LlvmBlock &header = loop.body.front();
    loop_.preheader = {newName(), {guard_.instructions.back()}};
    LlvmBlock &edge = *std::ranges::find(loop_.exits, exit.label, &LlvmBlock::label);
    edge = {newName()};

    Renaming first;
    for (const std::string &way : header.successors())
      first[way] = way == exit.label ? way : loop_.preheader.label;
    const auto inFirstTurn = [&](const std::string &name) {
      return first.contains(name) ? first.at(name) : name;
    };
    guard_.instructions.pop_back();
    for (const std::string &instruction : header.instructions) {
      const std::string result = resultOf(instruction);
      const std::string start = incomingValue(instruction, guard_.label);
      first[result] = start.empty() ? newName() : start;
      if (!start.empty())
        continue;
      guard_.instructions.push_back(withNames(instruction, inFirstTurn));
      if (isNumberedValue(result))
        copies_.insert(first[result]);
    }

    for (std::string &phi : join_.instructions) {
      const std::string value = incomingValue(phi, header.label);
      if (value.empty())
        break;
      const std::string last = newName();
      edge.instructions.push_back(fmt::format("  {} = {}", last, operationOf(phi)));
      phi = fmt::format("{}[ {}, {} ], [ {}, {} ]", phi.substr(0, phi.find("[ ")), last, edge.label,
                        inFirstTurn(value), guard_.label);
    }
    edge.instructions.push_back("  br label " + exit.label);
  }

  Loop loop_;
  LlvmBlock guard_;
  LlvmBlock join_;
  Names copies_;
};

class Function {
public:
  explicit Function(std::string_view text) : blocks_(readBlocks(text)) {
    head_ = text.substr(0, text.find("{\n"));
    const std::vector<std::string> names = localNamesIn(head_);
    firstNumber_ = std::ranges::count_if(names, isNumberedValue);
    if (!blocks_.empty() && blocks_.front().label.empty())
      blocks_.front().label = fmt::format("%{}", firstNumber_);
    const Names defined = definedIn(blocks_);
    for (const std::string &name : localNamesIn(text))
      if (!defined.contains(name))
        parametersAndTypes_.insert(name);
  }

  bool take(std::string_view dump) {
    const std::optional<Loop> dumped =
        blocks_.empty() ? std::nullopt : readLoop(dump, blocks_.front().label);
    if (!dumped)
      return false;
    if (std::ranges::all_of(dumped->all(), [&](const LlvmBlock &block) { return holds(block); }))
      return true;
    std::vector<Blocks> found = splices(*dumped);
    if (found.empty() || std::ranges::any_of(found, [&](const Blocks &other) {
          return textOf(other) != textOf(found.front());
        }))
      return false;
    blocks_ = std::move(found.front());
    return true;
  }

  std::string text() const { return head_ + "{\n" + textOf(blocks_) + "}\n"; }

private:
  static std::string textOf(const Blocks &blocks) {
    std::string lines;
    for (const LlvmBlock &block : blocks)
      lines += (lines.empty() ? "" : "\n") + block.text();
    return lines;
  }

  bool holds(const LlvmBlock &block) const {
    const auto own = std::ranges::find(blocks_, block.label, &LlvmBlock::label);
    return own != blocks_.end() && own->instructions == block.instructions;
  }

  bool definesAllItUses(const Blocks &blocks) const {
    const Names defined = definedIn(blocks);
    return std::ranges::all_of(localNamesIn(textOf(blocks)), [&](const std::string &name) {
      return defined.contains(name) || parametersAndTypes_.contains(name);
    });
  }

  std::vector<Blocks> splices(const Loop &dumped) {
    std::vector<Blocks> found;
    const auto attempt = [&](const Blocks &function, const Loop &old, const Names &entrances) {
      std::optional<Blocks> spliced = Splice(function, old, dumped, firstNumber_).run(entrances);
      if (spliced && definesAllItUses(*spliced))
        found.push_back(std::move(*spliced));
    };
    // What has a name keeps it, so each such name that is not new must be the old loop's.
    Names kept = definedIn(dumped.all());
    const Names defined = definedIn(blocks_);
    std::erase_if(kept, [&](const std::string &name) {
      return isNumberedValue(name) || !defined.contains(name);
    });
    ControlFlow flow(blocks_);
    for (const LlvmBlock &block : blocks_) {
      const std::optional<Loop> old = flow.loopAfter(block);
      if (!old || !std::ranges::includes(definedIn(old->all()), kept))
        continue;
      attempt(blocks_, *old, flow.predecessorsOf(block.label));
      // Unswitching too gives a loop a new preheader, but leaves it its header.
      const std::string &header = dumped.body.front().label;
      if (dumped.preheader.instructions.size() != 1 ||
          (!isNumberedValue(header) && header == old->body.front().label))
        continue;
      if (const auto rotation = Rotation::of(*old, flow, madeNames_))
        for (size_t copies = rotation->numberedCopies() + 1; copies-- > 0;)
          attempt(rotation->applyTo(blocks_, copies), rotation->loop(), {rotation->guardLabel()});
    }
    return found;
  }

  std::string head_;
  Blocks blocks_;
  /// That of the first block or value that has a number; the parameters take those below.
  size_t firstNumber_ = 0;
  Names parametersAndTypes_;
  size_t madeNames_ = 0;
};

} // namespace

std::optional<std::string> spliceLoops(std::string_view function,
                                       std::span<const std::string> loops) {
  if (function.size() * loops.size() > maxBytesTimesDumps)
    return std::nullopt;
  Function spliced(function);
  for (const std::string &loop : loops)
    if (!spliced.take(loop))
      return std::nullopt;
  return spliced.text();
}

} // namespace irscope
