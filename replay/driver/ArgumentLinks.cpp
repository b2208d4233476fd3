#include "replay/driver/ArgumentLinks.h"

#include "core/support/Plural.h"
#include "core/support/Text.h"
#include "replay/bundle/Numbers.h"
#include "replay/driver/Promises.h"

#include <numeric>

namespace irscope {
namespace {

using Kind = ArgumentLink::Kind;

std::string nameOf(const Signature &signature, size_t number) {
  const std::string &name = signature.arguments[number].name;
  return fmt::format("argument {}{}", number, name.empty() ? "" : " (" + name + ")");
}

Result<uint64_t> numberAt(const Signature &signature, const ArgumentLink &link,
                          const Array &value) {
  const Parameter &source = signature.arguments[link.argument];
  const std::vector<int64_t> &shape = value.shape;
  if (link.kind == Kind::Value) {
    if (source.kind != ParameterKind::Scalar || isFloat(value.type))
      return fail(ErrorKind::BadInput, "which is no integer");
    return value.bitsAt(0);
  }
  const size_t rank =
      source.shape.empty() ? std::max(shape.size(), link.axis + 1) : source.shape.size();
  if (shape.size() != rank || link.axis >= rank)
    return fail(ErrorKind::BadInput, "which is {}; give an array of {}, or that number too",
                formatShape(shape, value.type),
                countOf(std::max(rank, link.axis + 1), "dimension"));
  const auto size = shape.begin() + static_cast<ptrdiff_t>(link.axis);
  return link.kind == Kind::Size
             ? *size
             : std::reduce(size + 1, shape.end(), int64_t{1}, std::multiplies());
}

} // namespace

std::optional<ArgumentLink> parseLink(std::string_view text) {
  ArgumentLink link;
  if (takePrefix(text, "size("))
    link.kind = Kind::Size;
  else if (takePrefix(text, "stride("))
    link.kind = Kind::Stride;
  else if (!takePrefix(text, "value("))
    return std::nullopt;
  const size_t comma = text.find(',');
  if (!takeSuffix(text, ")") || (link.kind == Kind::Value) != (comma == std::string_view::npos))
    return std::nullopt;
  const auto argument = parseNumber<uint16_t>(text.substr(0, comma));
  const auto axis = parseNumber<uint16_t>(link.kind == Kind::Value ? "0" : text.substr(comma + 1));
  return argument && axis ? std::optional(ArgumentLink{link.kind, *argument, *axis}) : std::nullopt;
}

Result<void> followLinks(const Signature &signature, const ArgumentLinks &links,
                         std::vector<Array> &values) {
  for (const auto &[number, link] : links) {
    const Parameter &parameter = signature.arguments[number];
    if (parameter.kind != ParameterKind::Scalar || isFloat(*parameter.type))
      return fail(ErrorKind::BadInput, "{} is no integer, so it cannot follow another argument",
                  nameOf(signature, number));
    if (link.argument >= values.size() ||
        (link.argument >= number && links.contains(link.argument)))
      return fail(ErrorKind::BadInput, "{} follows argument {}, which has no value of its own",
                  nameOf(signature, number), link.argument);
    const std::string lead =
        fmt::format("{} follows {}", nameOf(signature, number), nameOf(signature, link.argument));
    const Result<uint64_t> bits = numberAt(signature, link, values[link.argument]);
    if (!bits)
      return fail(ErrorKind::BadInput, "{}, {}", lead, bits.error().message);
    Array &value = values[number];
    value = {*parameter.type, {}, std::vector<std::byte>(sizeInBytes(*parameter.type))};
    value.setBits(0, *bits);
    if (const std::string broken = promiseBrokenBy(value.bitsAt(0), parameter); !broken.empty())
      return fail(ErrorKind::BadInput, "{} and so is {}, but must be {}", lead, *bits, broken);
  }
  return {};
}

} // namespace irscope
