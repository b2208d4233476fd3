#include "replay/debug/ValueHistory.h"

#include <algorithm>

namespace irscope {
namespace {

auto orderOf(const ProbeSeries &series) {
  const auto &[launch, onHost, block, thread] = series.place;
  return std::tuple(launch, onHost, block[2], block[1], block[0], thread[2], thread[1], thread[0],
                    series.firstIteration);
}

} // namespace

Result<ValueHistory> ValueHistory::of(std::string name, ProbeSite site, uint64_t count,
                                      std::vector<ProbeSeries> series) {
  ValueHistory history;
  history.name_ = std::move(name);
  history.site_ = std::move(site);
  history.count_ = count;
  std::erase_if(series, [](const ProbeSeries &each) { return each.count == 0; });
  std::ranges::sort(series, {}, orderOf);
  history.series_ = std::move(series);

  const auto damaged = fail(ErrorKind::Environment, "irscope-run has recorded damaged values");
  const ProbeSite &own = history.site_;
  const bool inMemory = own.form == ProbeForm::Memory;
  for (const ProbeSeries &each : history.series_) {
    if (each.count > (uint64_t{1} << 32) ||
        (inMemory && each.sizes.size() < each.count * own.shape.size()))
      return damaged;
    size_t bytes = inMemory ? 0 : each.count * byteCount(own.shape, own.type).value_or(0);
    for (size_t index = 0; inMemory && index < each.count; ++index) {
      const std::vector<int64_t> shape = history.shapeOf(each, index);
      history.isRegular_ &= shape == history.shapeOf(history.series_.front(), 0);
      history.starts_.push_back(bytes);
      const std::optional<size_t> more = byteCount(shape, own.type);
      if (!more || *more > each.elements.size())
        return damaged;
      bytes += *more;
    }
    if (bytes != each.elements.size() ||
        (!each.seen.empty() && each.seen.size() * sizeInBytes(own.type) != bytes))
      return damaged;
    history.ends_.push_back(history.kept() + each.count);
  }
  return history;
}

std::vector<int64_t> ValueHistory::shapeOf(const ProbeSeries &series, size_t index) const {
  if (site_.form != ProbeForm::Memory)
    return site_.shape;
  const auto sizes =
      std::span(series.sizes).subspan(index * site_.shape.size(), site_.shape.size());
  return {sizes.begin(), sizes.end()};
}

std::pair<const ProbeSeries &, size_t> ValueHistory::locate(size_t index) const {
  const size_t number = std::ranges::upper_bound(ends_, index) - ends_.begin();
  return {series_[number], index - (ends_[number] - series_[number].count)};
}

Occurrence ValueHistory::placeAt(size_t index) const {
  const auto [series, within] = locate(index);
  return {series.place, series.firstIteration + within};
}

size_t ValueHistory::bytesAt(size_t index) const {
  const auto [series, within] = locate(index);
  return byteCount(shapeOf(series, within), site_.type).value_or(0);
}

size_t ValueHistory::bytes() const {
  size_t sum = starts_.size() * sizeof(size_t);
  for (const ProbeSeries &series : series_)
    sum += sizeof series + series.elements.size() + series.seen.size();
  return sum;
}

Sample ValueHistory::at(size_t index) const {
  const auto [series, within] = locate(index);
  Sample sample{placeAt(index), {site_.type, shapeOf(series, within)}};
  const size_t bytes = bytesAt(index);
  const size_t start = site_.form == ProbeForm::Memory ? starts_[index] : within * bytes;
  const auto elements = std::span(series.elements).subspan(start, bytes);
  sample.value.bytes.assign(elements.begin(), elements.end());
  if (const size_t size = sizeInBytes(site_.type); !series.seen.empty())
    if (const auto seen = std::span(series.seen).subspan(start / size, bytes / size);
        std::ranges::count(seen, 0) != 0)
      sample.seen.assign(seen.begin(), seen.end());
  return sample;
}

Array ValueHistory::stacked() const {
  Array all{site_.type};
  const size_t size = sizeInBytes(site_.type);
  for (const ProbeSeries &series : series_) {
    const size_t start = all.bytes.size();
    all.bytes.insert(all.bytes.end(), series.elements.begin(), series.elements.end());
    for (size_t element = 0; element < series.seen.size(); ++element)
      if (series.seen[element] == 0)
        std::fill_n(&all.bytes[start + (element * size)], size, poisonByte);
  }
  if (!isRegular_) {
    all.shape = {static_cast<int64_t>(all.elementCount())};
    return all;
  }
  all.shape = series_.empty() ? site_.shape : shapeOf(series_.front(), 0);
  std::ranges::replace(all.shape, dynamicSize, 0);
  all.shape.insert(all.shape.begin(), static_cast<int64_t>(kept()));
  return all;
}

} // namespace irscope
