#include "ui/stages/TraceMeasures.h"

#include "core/ir/IrLanguage.h"
#include "core/query/diff/StageDiff.h"
#include "core/query/history/OpCounts.h"
#include "ui/Navigator.h"
#include "ui/common/PlainText.h"

#include <QElapsedTimer>

#include <numeric>

namespace irscope::ui {
namespace {

struct Dialect {
  std::string name;
  /// By sample.
  std::vector<int> counts;
  /// Its shares of the program, summed over the samples; and the same, each times its stage.
  double weight = 0;
  double moment = 0;
};

Result<DialectMix> mixOf(const LoadedLog &log, const std::stop_token &stop) {
  constexpr size_t mostDialectsTracked = 200;
  const size_t stageCount = log.trace().stages().size() + 1;
  std::map<std::string, Dialect> byName;
  // LLVM has no dialects, so its opcodes stand in.
  const bool byOpcode = std::ranges::none_of(log.trace().stages(), [](const Stage &stage) {
    return irLanguage(stage.language).nestsOperations();
  });
  // Most stages leave the counts as they were, and share the sample of the stage before them.
  std::vector<size_t> samples(stageCount);
  std::vector<int> totals{0};
  int compilation = 0;
  const auto visit = [&](const Stage &stage, const OpCounts &counts) {
    const bool isNew = std::exchange(compilation, stage.compilation) != stage.compilation;
    if (isNew || stage.verdict != Verdict::NoOp || counts.total != totals.back()) {
      totals.push_back(counts.total);
      for (const auto &[name, count] : byOpcode ? counts.operations : counts.dialects) {
        if (byName.size() == mostDialectsTracked && !byName.contains(name))
          continue;
        Dialect &dialect = byName[name];
        dialect.counts.resize(totals.size());
        dialect.counts.back() = count;
        const double share = double(count) / counts.total;
        dialect.weight += share;
        dialect.moment += share * stage.index;
      }
    }
    samples[stage.index] = totals.size() - 1;
  };
  TRY(countOperations(log.trace(), *TRY(log.history(stop)), visit, stop));

  std::vector<Dialect> dialects;
  for (auto &[name, dialect] : byName)
    dialects.emplace_back(std::move(dialect)).name = name;
  const bool hasRest = dialects.size() > DialectMix::mostDialects;
  std::ranges::sort(dialects, std::greater(), &Dialect::weight);
  dialects.resize(hasRest ? DialectMix::mostDialects - 1 : dialects.size());
  std::ranges::sort(dialects, {}, [](const Dialect &one) { return one.moment / one.weight; });

  DialectMix mix;
  mix.counts.resize(stageCount);
  for (Dialect &dialect : dialects) {
    dialect.counts.resize(totals.size());
    for (size_t stage = 0; stage < stageCount; ++stage)
      mix.counts[stage][mix.names.size()] = dialect.counts[samples[stage]];
    mix.names << displayText(dialect.name, 24);
  }
  if (hasRest) {
    for (size_t stage = 0; auto &counts : mix.counts)
      counts.back() = totals[samples[stage++]] - std::reduce(counts.begin(), counts.end());
    mix.names << "others";
  }
  return mix;
}

} // namespace

TraceMeasures::TraceMeasures(const Navigator &navigator, QObject *parent) : QObject(parent) {
  connect(&navigator, &Navigator::stagesReplaced, this, [this] {
    lines_.clear();
    mix_ = {};
  });
  connect(&navigator, &Navigator::traceChanged, this, [this, &navigator] {
    lines_.resize(navigator.trace()->stages().size() + 1);
    measure(navigator);
    Q_EMIT changed();
  });
}

std::optional<LineCounts> TraceMeasures::linesOf(int stage) const {
  return stage < std::ssize(lines_) ? lines_[stage] : std::nullopt;
}

void TraceMeasures::measure(const Navigator &navigator) {
  using Batch = std::vector<std::pair<int, LineCounts>>;
  const auto take = [this](const Batch &batch) {
    for (const auto &[stage, lines] : batch)
      lines_[stage] = lines;
    Q_EMIT changed();
  };
  worker_.submit<Batch>(
      [this, take, log = navigator.log()](const std::stop_token &stop) {
        // The timeline does without a mix that cannot be had; the stages say what is wrong.
        worker_.tell([this, mix = mixOf(log, stop).value_or(DialectMix())] {
          mix_ = mix;
          Q_EMIT changed();
        });
        constexpr int batchMs = 300;
        QElapsedTimer timer;
        timer.start();
        Batch batch;
        for (const Stage &stage : log.trace().stages()) {
          if (stage.verdict != Verdict::Changed || stop.stop_requested())
            continue;
          if (const auto diff =
                  diffStage(log.trace(), stage.index, Extent::Unit, DiffMode::Structural))
            batch.emplace_back(stage.index, LineCounts{diff->linesAdded, diff->linesRemoved});
          if (timer.hasExpired(batchMs)) {
            worker_.tell([take, full = std::exchange(batch, {})] { take(full); });
            timer.start();
          }
        }
        return batch;
      },
      [take](const Result<Batch> &batch) { take(batch.value_or(Batch())); });
}

} // namespace irscope::ui
