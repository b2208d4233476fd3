#pragma once

#include "actions/replay/ValuesAction.h"
#include "ui/stages/StageContent.h"

#include <list>
#include <mutex>

namespace irscope::ui {

/// What the user has pointed at in a stage's code.
struct ValueSubject {
  StageContent content;
  /// On the line of its definition.
  Place place;
  /// Empty for the line's first value.
  std::string name;
};

/// `use` and `definition` each cover the name, but for the `#1` that picks one of several results.
/// None for a name that is not a value's.
std::optional<ValueSubject> subjectAt(const StageContent &content, const Place &use,
                                      const Place &definition);

using SharedValues = std::shared_ptr<const Answer<ValuesReport>>;

/// A value, beside the same one on the other side of the pass.
struct ValuePair {
  struct Half {
    /// Null for none.
    SharedValues answer;
    /// One of the answer's.
    const ValueHistory *history = nullptr;

    const AddressNames &addresses() const { return answer->value.observed.addresses; }
  };

  Half own;
  Half other;
  /// Of its own half.
  bool isAfter = true;
  /// How the two compare, or why there is no other.
  QString verdict;
  /// Of the executions, where both have as many.
  std::optional<size_t> firstDifference;

  QString otherTitle() const { return isAfter ? "Before the pass" : "After the pass"; }
  bool areAligned() const {
    return other.history && other.history->count() == own.history->count();
  }
};

/// Finds values on the inputs of one run, and keeps the last ones. Any thread may use it.
class ValueLookup {
public:
  ValueLookup(SharedTrace trace, ReplayRequest request)
      : trace_(std::move(trace)), request_(std::move(request)) {}

  /// Compiles and runs what it has not kept.
  Result<ValuePair> find(const ValueSubject &subject, const ProbeFilter &filter,
                         const std::stop_token &stop);

private:
  struct Kept {
    ShownLine line;
    ProbeFilter filter;
    Result<SharedValues> answer;
    size_t bytes = 0;
  };

  Result<SharedValues> valuesOn(const ShownLine &line, const ProbeFilter &filter,
                                const std::stop_token &stop);
  Result<ValuePair::Half> halfOf(const ShownLine &line, const std::string &name,
                                 const ProbeFilter &filter, const std::stop_token &stop);

  const SharedTrace trace_;
  const ReplayRequest request_;
  std::mutex mutex_;
  /// The newest first.
  std::list<Kept> kept_;
};

} // namespace irscope::ui
