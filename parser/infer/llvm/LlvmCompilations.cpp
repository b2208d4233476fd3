#include "parser/infer/llvm/LlvmCompilations.h"

#include "core/support/Text.h"
#include "core/trace/LlvmUnits.h"

#include <algorithm>
#include <map>
#include <unordered_set>

namespace irscope {
namespace {

/// So many headers in their first order show that a pipeline has started over.
constexpr size_t tellingHeaders = 12;

/// The lines at the top of a module that say which it is, by their first words. An input given
/// beside the log has no line in it, and may have been read under another name.
using Identity = std::map<std::string_view, std::string>;

Result<Identity> identityOf(const Unit &module, const PieceStore &pieces) {
  constexpr size_t topBytes = 16 << 10;
  const std::string head = TRY(pieces.read(module.head));
  Identity identity;
  for (const std::string_view line : splitLines(std::string_view(head).substr(0, topBytes)))
    for (const std::string_view start : {"; ModuleID", "source_filename", "target triple"})
      if (line.starts_with(start))
        identity[start] = line;
  return identity;
}

class CompilationSplitter {
public:
  CompilationSplitter(std::span<const LoggedDump> dumps, const PieceStore &pieces)
      : dumps_(dumps), pieces_(pieces) {}

  /// Takes the next dump, unless it starts another compilation.
  Result<bool> takes(size_t index) {
    const LoggedDump &dump = dumps_[index];
    const UnitPtr &unit = dump.body->unit;
    if (firstRun_ < index &&
        (dump.followsEnd || dump.header.phase == Phase::Input || startsOver(index)))
      return false;
    firstRun_ += firstRun_ == index && !dump.isRun() ? 1 : 0;
    if (!unit)
      return true;
    if (unit->operation == llvm_unit::machineFunction) {
      // The new pass manager, whose headers name their unit, may go back to the IR.
      if (dump.header.operation.empty() || !dump.header.argument.empty())
        generated_.insert(unit->symbol);
      return true;
    }
    // The optimizer's headers name the module, and the code generator's do not.
    if (generated_.contains(unit->symbol) ||
        (!generated_.empty() && dump.header.operation == "module"))
      return false;
    if (!unit->isModule() || unit->head == lastHead_ || !dump.isInLog())
      return true;
    lastHead_ = unit->head;
    return std::ranges::all_of(TRY(identityOf(*unit, pieces_)), [&](const auto &line) {
      return identity_.insert(line).first->second == line.second;
    });
  }

private:
  bool startsOver(size_t index) const {
    const auto runs = dumps_.subspan(firstRun_, index - firstRun_);
    const auto sameRun = [](const LoggedDump &a, const LoggedDump &b) {
      return a.header == b.header &&
             (!a.body->unit || !b.body->unit || a.body->unit->symbol == b.body->unit->symbol);
    };
    const size_t compared = std::min(runs.size(), tellingHeaders);
    if (index + compared > dumps_.size() ||
        !std::ranges::equal(runs.first(compared), dumps_.subspan(index, compared), sameRun))
      return false;
    const UnitPtr &first = runs.front().body->unit;
    if (first && first->isModule() && compared == tellingHeaders)
      return true;
    // A short pipeline may repeat itself, but will hardly return to its first result.
    if (!first || dumps_[index].body->unit != first)
      return false;
    for (size_t i = runs.size(); i-- > 0;)
      if (const UnitPtr &latest = runs[i].body->unit; latest && latest->key() == first->key())
        return latest != first;
    return false;
  }

  /// From the compilation's first dump to the end of the log.
  std::span<const LoggedDump> dumps_;
  const PieceStore &pieces_;
  size_t firstRun_ = 0;
  Identity identity_;
  PieceId lastHead_ = 0;
  /// The functions that have become machine code.
  std::unordered_set<std::string> generated_;
};

} // namespace

Result<std::vector<size_t>> findLlvmCompilations(std::span<const LoggedDump> dumps,
                                                 const PieceStore &pieces) {
  std::vector<size_t> starts;
  for (size_t start = 0, length = 0; start < dumps.size(); start += length) {
    starts.push_back(start);
    CompilationSplitter compilation(dumps.subspan(start), pieces);
    length = 0;
    while (start + length < dumps.size() && (TRY(compilation.takes(length)) || length == 0))
      ++length;
  }
  return starts;
}

} // namespace irscope
