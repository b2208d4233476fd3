#include "actions/json/JsonFields.h"
#include "actions/replay/ValueWords.h"
#include "actions/replay/ValuesAction.h"
#include "replay/bundle/Summary.h"

#include <cmath>

namespace irscope {
namespace {

/// A document takes tens of bytes of memory for each.
constexpr size_t mostElements = size_t{1} << 22;

Json elementToJson(const Array &array, size_t position) {
  const double value = array.at(position);
  if (isFloat(array.type))
    return std::isfinite(value) ? Json(value) : Json(formatElement(array, position));
  if (array.type == ElementType::U64)
    return array.bitsAt(position);
  return static_cast<int64_t>(array.type == ElementType::I64 ? array.bitsAt(position)
                                                             : static_cast<int64_t>(value));
}

class Writer {
public:
  Writer(const AddressNames &addresses, uint64_t limit) : addresses_(addresses), limit_(limit) {}

  Json write(const ValueHistory &history) {
    const ProbeSite &site = history.site();
    Json values = Json::array();
    Json places = Json::array();
    for (size_t index = 0; index < std::min<uint64_t>(limit_, history.kept()); ++index) {
      const Sample sample = history.at(index);
      // The place counts too.
      elements_ += sample.value.elementCount() + 16;
      if (elements_ > mostElements)
        break;
      const ProbePlace &place = sample.place;
      values.push_back(sample.value.bytes.empty() ? Json::array() : part(site, sample, 0, 0));
      places.push_back(
          {{"launch", place.onHost ? Json() : Json(place.launch)},
           {"block", place.onHost ? Json() : Json(place.block)},
           {"thread", place.onHost || site.form == ProbeForm::Tile ? Json() : Json(place.thread)},
           {"iteration", sample.iteration}});
    }
    Json shape = Json::array();
    for (const int64_t size : site.shape)
      shape.push_back(size == dynamicSize ? Json() : Json(size));
    return {{"name", history.name()},      {"type", site.isPointer ? "ptr" : nameOf(site.type)},
            {"shape", std::move(shape)},   {"count", history.count()},
            {"values", std::move(values)}, {"places", std::move(places)}};
  }

private:
  Json part(const ProbeSite &site, const Sample &sample, size_t axis, size_t number) const {
    const Array &array = sample.value;
    if (axis == array.shape.size() && !sample.isSeen(number))
      return nullptr;
    if (axis == array.shape.size())
      return site.isPointer ? Json(describePointer(array.bitsAt(number), addresses_))
                            : elementToJson(array, number);
    Json list = Json::array();
    for (int64_t index = 0; index < array.shape[axis]; ++index)
      list.push_back(part(site, sample, axis + 1, (number * array.shape[axis]) + index));
    return list;
  }

  const AddressNames &addresses_;
  uint64_t limit_;
  size_t elements_ = 0;
};

} // namespace

std::string toJson(const ValuesReport &report, uint64_t limit) {
  const ObservedValues &observed = report.observed;
  Json document{{"status", observed.fault ? "fault" : "ok"},
                {"reason", observed.fault ? Json(observed.fault->message) : Json()},
                {"stage", report.stage},
                {"entry", observed.entry},
                {"line", report.line},
                {"text", observed.text}};
  Writer writer(observed.addresses, limit);
  document.update(writer.write(observed.values.front()));
  document["others"] = Json::array();
  for (const ValueHistory &history : std::span(observed.values).subspan(1))
    document["others"].push_back(writer.write(history));
  document["file"] = stringOrNull(report.saved.string());
  document["caveats"] = caveatsToJson(observed.caveats);
  return serialized(document);
}

} // namespace irscope
