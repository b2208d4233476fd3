#include "core/analysis/Attribution.h"

#include <deque>
#include <unordered_map>

namespace irscope {
namespace {

class Attributor {
public:
  explicit Attributor(TraceContents &contents)
      : dumps_(contents.dumps), stageOf_(contents.dumps.size() + 2) {
    for (StageRecord &record : contents.stages)
      if (record.stage.index != 0)
        stageOf_[record.beforeDump] = stageOf_[record.afterDump] = &record;
    stageOf_[0] = nullptr;
    for (int number = 1; const DumpRecord &dump : dumps_)
      lastDumps_[dump.compilation] = number++;
  }

  void take(Segment &segment) {
    StageRecord *owner =
        segment.kind == Segment::Kind::Dump ? takeDump(segment.dump) : ownerOf(segment);
    if (owner == nullptr)
      return;
    segment.stage = owner->stage.index;
    const bool fatal = segment.severity == "error" || segment.severity == "crash";
    if (fatal && owner->afterDump == 0 && segment.dump == lastDumps_[owner->stage.compilation])
      owner->stage.failed = true;
  }

private:
  StageRecord *takeDump(int number) {
    StageRecord *record = stageOf_[number];
    if (record == nullptr)
      return nullptr;
    if (record->afterDump == number && record->stage.failed && record != lastToErr_)
      unexplainedFailures_.push_back(record);
    if (record->afterDump == 0)
      openWrapper_ = record->stage.wrapper ? record : nullptr;
    return record;
  }

  StageRecord *ownerOf(const Segment &segment) {
    if (segment.severity == "crash")
      return crashedAfter(segment.dump);
    StageRecord *owner = runningAfter(segment.dump);
    if (segment.severity == "error") {
      // With threads, MLIR holds diagnostics back until all functions are done, so they follow the
      // Failed headers that they explain.
      if (owner == nullptr && !unexplainedFailures_.empty()) {
        owner = unexplainedFailures_.front();
        if (unexplainedFailures_.size() > 1)
          unexplainedFailures_.pop_front();
      }
      lastToErr_ = owner;
    }
    return owner == nullptr && segment.severity == "note" ? lastToErr_ : owner;
  }

  StageRecord *begunAt(int dump) const {
    return stageOf_[dump] != nullptr && stageOf_[dump]->beforeDump == dump ? stageOf_[dump]
                                                                           : nullptr;
  }

  StageRecord *runningAfter(int dump) const {
    if (StageRecord *begun = begunAt(dump))
      return begun;
    StageRecord *next = stageOf_[dump + 1];
    if (next == nullptr || next->afterDump != dump + 1)
      return nullptr;
    // What precedes a compilation's first dump is mostly the front end's, or the last compiler's.
    const bool opensCompilation =
        dump == 0 || dumps_[dump - 1].compilation < next->stage.compilation;
    return opensCompilation && !next->stage.failed &&
                   (dump > 0 || next->stage.language != Language::Mlir)
               ? nullptr
               : next;
  }

  /// A pass that crashes prints no After header.
  StageRecord *crashedAfter(int dump) const {
    if (StageRecord *begun = begunAt(dump))
      return begun;
    return openWrapper_ != nullptr && lastDumps_.at(openWrapper_->stage.compilation) == dump
               ? openWrapper_
               : nullptr;
  }

  const std::vector<DumpRecord> &dumps_;
  std::vector<StageRecord *> stageOf_;
  std::unordered_map<int, int> lastDumps_;
  std::deque<StageRecord *> unexplainedFailures_;
  StageRecord *lastToErr_ = nullptr;
  /// The last run with no After dump, where that is a wrapper.
  StageRecord *openWrapper_ = nullptr;
};

} // namespace

void attributeSegments(TraceContents &contents) {
  Attributor attributor(contents);
  for (Segment &segment : contents.segments)
    attributor.take(segment);
}

} // namespace irscope
