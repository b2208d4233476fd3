// The JSON of signatures, bundles, jobs and outcomes. Each type lists its fields once, in
// describe(), and both the writer and the reader follow that list.

#include "replay/bundle/Container.h"
#include "replay/bundle/Job.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <concepts>
#include <stdexcept>
#include <utility>

namespace irscope {
namespace {

using Json = nlohmann::json;

template <typename T, typename Plain>
concept MaybeConst = std::same_as<std::remove_const_t<T>, Plain>;

void describe(auto &fields, MaybeConst<Parameter> auto &parameter) {
  fields.value("kind", parameter.kind);
  fields.value("type", parameter.type);
  fields.value("shape", parameter.shape);
  fields.value("suggestedValue", parameter.suggestedValue);
  fields.value("role", parameter.role);
  if (fields.version() < 2)
    return;
  fields.value("multipleOf", parameter.multipleOf);
  fields.value("least", parameter.least);
  fields.value("greatest", parameter.greatest);
  fields.value("nonNull", parameter.nonNull);
  fields.value("dereferenceableBytes", parameter.dereferenceableBytes);
  fields.value("name", parameter.name);
  fields.value("accessedType", parameter.accessedType);
}

void describe(auto &fields, MaybeConst<Signature> auto &signature) {
  fields.value("entry", signature.entry);
  fields.value("arguments", signature.arguments);
  fields.value("results", signature.results);
  if (fields.version() >= 2)
    fields.value("refusal", signature.refusal);
}

void describe(auto &fields, MaybeConst<Caveat> auto &caveat) {
  fields.value("kind", caveat.kind);
  fields.value("message", caveat.message);
  fields.value("subjects", caveat.subjects);
}

void describe(auto &fields, MaybeConst<Array> auto &array) {
  fields.value("type", array.type);
  fields.value("shape", array.shape);
  fields.blob("data", array.bytes);
}

void describe(auto &fields, MaybeConst<KernelModule> auto &module) {
  fields.value("name", module.name);
  fields.blob("ptx", module.ptx);
}

void describe(auto &fields, MaybeConst<Constant> auto &constant) {
  fields.value("name", constant.name);
  fields.blob("data", constant.bytes);
}

void describe(auto &fields, MaybeConst<OpenLaunch> auto &open) {
  fields.value("gridRank", open.gridRank);
  fields.value("blockRank", open.blockRank);
  fields.value("sharedBytes", open.sharedBytes);
}

void describe(auto &fields, MaybeConst<Bundle> auto &bundle) {
  fields.value("signature", bundle.signature);
  fields.value("architecture", bundle.architecture);
  fields.blob("hostPtx", bundle.hostPtx);
  fields.value("modules", bundle.modules);
  fields.value("constants", bundle.constants);
  fields.caveats(bundle.caveats);
  fields.value("warnings", bundle.warnings);
  if (fields.version() < 2)
    return;
  fields.value("loweringPasses", bundle.loweringPasses);
  fields.value("instrumentation", bundle.instrumentation);
  fields.value("openLaunch", bundle.openLaunch);
}

void describe(auto &fields, MaybeConst<SliceCriterion> auto &criterion) {
  fields.value("kind", criterion.kind);
  fields.value("output", criterion.output);
  fields.value("index", criterion.index);
}

void describe(auto &fields, MaybeConst<RunControl> auto &control) {
  fields.value("grid", control.grid);
  fields.value("block", control.block);
  fields.value("sharedBytes", control.sharedBytes);
  fields.value("stepLimit", control.stepLimit);
  fields.value("schedule", control.schedule);
  fields.value("profiles", control.profiles);
  fields.value("jitterSeed", control.jitterSeed);
  fields.unlessNone("tensorCores", control.tensorCores);
  fields.unlessNone("slice", control.slice);
  fields.blobUnlessEmpty("mutants", control.mutants);
}

void describe(auto &fields, MaybeConst<View> auto &view) {
  fields.value("argument", view.argument);
  fields.value("byteOffset", view.byteOffset);
  fields.value("strides", view.strides);
}

void describe(auto &fields, MaybeConst<Storage> auto &storage) {
  fields.value("byteCount", storage.byteCount);
  fields.value("misalignment", storage.misalignment);
  fields.value("views", storage.views);
  fields.value("rest", storage.rest);
}

void describe(auto &fields, MaybeConst<Job> auto &job) {
  fields.value("bundle", job.bundle);
  fields.value("arguments", job.arguments);
  if (fields.version() < 2)
    return;
  fields.value("control", job.control);
  fields.value("storages", job.storages);
}

void describe(auto &fields, MaybeConst<Error> auto &error) {
  fields.value("kind", error.kind);
  fields.value("message", error.message);
}

void describe(auto &fields, MaybeConst<Launch> auto &launch) {
  fields.value("module", launch.module);
  fields.value("kernel", launch.kernel);
  fields.value("grid", launch.grid);
  fields.value("block", launch.block);
  fields.value("dynamicSharedBytes", launch.dynamicSharedBytes);
  fields.value("milliseconds", launch.milliseconds);
}

void describe(auto &fields, MaybeConst<WorkCounts> auto &work) {
  fields.value("instructions", work.instructions);
  fields.value("globalAccesses", work.globalAccesses);
  fields.value("sharedAccesses", work.sharedAccesses);
}

void describe(auto &fields, MaybeConst<BlockCoverage> auto &block) {
  fields.value("hash", block.hash);
  fields.value("reached", block.reached);
}

void describe(auto &fields, MaybeConst<UndefinedOutput> auto &output) {
  fields.value("name", output.name);
  fields.blob("bits", output.bits);
  fields.value("cause", output.cause);
  fields.value("isPoison", output.isPoison);
}

void describe(auto &fields, MaybeConst<FaultSite> auto &site) {
  fields.value("line", site.line);
  fields.value("otherLine", site.otherLine);
  fields.value("argument", site.argument);
}

void describe(auto &fields, MaybeConst<Outcome> auto &outcome) {
  fields.value("error", outcome.error);
  fields.value("device", outcome.device);
  fields.value("deviceDescription", outcome.deviceDescription);
  fields.value("launches", outcome.launches);
  fields.value("launchCount", outcome.launchCount);
  fields.value("work", outcome.work);
  fields.value("arguments", outcome.arguments);
  fields.value("results", outcome.results);
  fields.blob("printed", outcome.printed);
  fields.caveats(outcome.caveats);
  if (fields.version() < 2)
    return;
  fields.value("steps", outcome.steps);
  fields.value("touchedBytes", outcome.touchedBytes);
  fields.value("blocks", outcome.blocks);
  fields.value("undefined", outcome.undefined);
  fields.value("rests", outcome.rests);
  fields.unlessNone("fault", outcome.fault);
  fields.blobUnlessEmpty("probed", outcome.probed);
  fields.blobUnlessEmpty("slice", outcome.slice);
  fields.blobUnlessEmpty("mutants", outcome.mutants);
}

/// Each in the order of its enumeration.
constexpr std::array<std::string_view, 4> parameterKinds{"scalar", "tensor", "buffer", "pointer"};
constexpr std::array<std::string_view, 4> schedules{"parallel", "forward", "backward", "lockstep"};
constexpr std::array<std::string_view, 3> criterionKinds{"element", "printed", "fault"};
constexpr std::array<std::string_view, 6> errorKinds{"bad-input", "unsupported", "fault",
                                                     "timeout",   "environment", "cancelled"};

/// Version 1 wrote each byte of a string as the character of the same number, as in Latin-1. `utf8`
/// is valid, for the JSON parser has checked it.
std::optional<std::string> charactersToBytes(std::string_view utf8) {
  std::string bytes;
  for (size_t i = 0; i < utf8.size(); ++i) {
    const auto lead = static_cast<unsigned char>(utf8[i]);
    if (lead > 0xC3)
      return std::nullopt;
    bytes += static_cast<char>(lead < 0x80 ? lead : lead << 6 | (utf8[++i] & 0x3F));
  }
  return bytes;
}

class Writer {
public:
  /// Blobs are added to `blobs` as views of the values written.
  explicit Writer(std::vector<std::string_view> &blobs) : blobs_(blobs) {}

  static uint32_t version() { return bundleFormatVersion; }

  void value(const char *key, const auto &field) { object_[key] = write(field); }
  void unlessNone(const char *key, const auto &field) {
    if (field)
      value(key, field);
  }
  void caveats(const Caveats &field) { value("caveats", field); }

  void blob(const char *key, const auto &bytes) {
    object_[key] = blobs_.size();
    blobs_.emplace_back(reinterpret_cast<const char *>(bytes.data()), bytes.size());
  }

  void blobUnlessEmpty(const char *key, const std::string &bytes) {
    if (!bytes.empty())
      blob(key, bytes);
  }

  Json write(const std::string &text) { return text; }
  Json write(ElementType type) { return nameOf(type); }
  Json write(ParameterKind kind) { return parameterKinds[static_cast<size_t>(kind)]; }
  Json write(ErrorKind kind) { return errorKinds[static_cast<size_t>(kind)]; }
  Json write(Schedule order) { return schedules[static_cast<size_t>(order)]; }
  Json write(SliceCriterion::Kind kind) { return criterionKinds[static_cast<size_t>(kind)]; }
  Json write(Instrumentation kind) { return instrumentationNames[static_cast<size_t>(kind)]; }
  Json write(CaveatKind kind) { return nameOf(kind); }
  Json write(const Dim3 &sizes) { return sizes; }

  template <typename T> Json write(const std::optional<T> &field) {
    return field ? write(*field) : Json();
  }

  template <typename T> Json write(const std::vector<T> &items) {
    Json list = Json::array();
    for (const T &item : items)
      list.push_back(write(item));
    return list;
  }

  template <typename T> Json write(const T &field) {
    if constexpr (std::is_arithmetic_v<T>) {
      return field;
    } else {
      Writer fields(blobs_);
      describe(fields, field);
      return std::move(fields.object_);
    }
  }

private:
  std::vector<std::string_view> &blobs_;
  Json object_;
};

/// Never leaves this file.
struct Damage : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Reads one JSON value, and throws Damage with its path where it is not as the writer leaves it.
class Reader {
public:
  using Blobs = std::vector<std::optional<std::string_view>>;

  /// Takes each blob out of `blobs` as it is used, so that a small file cannot claim one many
  /// times.
  Reader(const Json &json, Blobs &blobs, std::string path, uint32_t version)
      : json_(json), blobs_(blobs), path_(std::move(path)), version_(version) {}

  uint32_t version() const { return version_; }

  void value(const char *key, auto &field) { member(key).read(field); }
  void unlessNone(const char *key, auto &field) {
    if (json_.contains(key))
      value(key, field);
  }

  void caveats(Caveats &field) {
    if (version_ >= 2)
      return value("caveats", field);
    // Version 1 has the messages alone.
    std::vector<std::string> messages;
    value("approximations", messages);
    for (std::string &message : messages)
      field.push_back({CaveatKind::StandIn, std::move(message)});
  }

  template <typename T> void blob(const char *key, T &bytes) {
    Reader field = member(key);
    uint32_t index = 0;
    field.read(index);
    field.require(index < blobs_.size() && blobs_[index], "the number of an unused blob");
    const std::string_view view = *std::exchange(blobs_[index], std::nullopt);
    const auto *first = reinterpret_cast<const typename T::value_type *>(view.data());
    bytes.assign(first, first + view.size());
  }

  void blobUnlessEmpty(const char *key, std::string &bytes) {
    if (json_.contains(key))
      blob(key, bytes);
  }

  void read(std::string &text) {
    require(json_.is_string(), "a string");
    text = json_.get<std::string>();
    if (version_ >= 2)
      return;
    std::optional<std::string> bytes = charactersToBytes(text);
    require(bytes.has_value(), "a string of characters up to U+00FF");
    text = std::move(*bytes);
  }

  void read(ElementType &type) {
    std::string name;
    read(name);
    const std::optional<ElementType> parsed = parseArrayElementType(name);
    require(parsed.has_value(), "an element type");
    type = *parsed;
  }

  void read(ParameterKind &kind) { kind = static_cast<ParameterKind>(choice(parameterKinds)); }
  void read(Schedule &order) { order = static_cast<Schedule>(choice(schedules)); }
  void read(SliceCriterion::Kind &kind) {
    kind = static_cast<SliceCriterion::Kind>(choice(criterionKinds));
  }
  void read(Instrumentation &kind) {
    kind = static_cast<Instrumentation>(choice(instrumentationNames));
  }
  void read(CaveatKind &kind) { kind = static_cast<CaveatKind>(choice(caveatKindNames)); }
  void read(ErrorKind &kind) { kind = static_cast<ErrorKind>(choice(errorKinds)); }

  void read(Dim3 &sizes) {
    std::vector<uint32_t> list;
    read(list);
    require(list.size() == sizes.size(), "three sizes");
    std::copy(list.begin(), list.end(), sizes.begin());
  }

  template <typename T> void read(std::optional<T> &field) {
    if (!json_.is_null())
      read(field.emplace());
  }

  template <typename T> void read(std::vector<T> &items) {
    require(json_.is_array(), "a list");
    for (size_t i = 0; i < json_.size(); ++i)
      Reader(json_[i], blobs_, fmt::format("{}[{}]", path_, i), version_)
          .read(items.emplace_back());
  }

  template <typename T> void read(T &field) {
    if constexpr (std::is_same_v<T, bool>) {
      require(json_.is_boolean(), "true or false");
      field = json_.get<bool>();
    } else if constexpr (std::is_integral_v<T>) {
      require(json_.is_number_unsigned()
                  ? std::in_range<T>(json_.get<uint64_t>())
                  : json_.is_number_integer() && std::in_range<T>(json_.get<int64_t>()),
              "a whole number in range");
      field = json_.get<T>();
    } else if constexpr (std::is_floating_point_v<T>) {
      require(json_.is_number(), "a number");
      field = json_.get<T>();
    } else {
      describe(*this, field);
      check(field);
    }
  }

private:
  void require(bool holds, std::string_view expected) const {
    if (!holds)
      throw Damage(fmt::format("{} should be {}", path_, expected));
  }

  Reader member(const char *key) const {
    const auto found = json_.find(key);
    if (found == json_.end())
      throw Damage(fmt::format("{} has no \"{}\"", path_, key));
    return {*found, blobs_, path_ + '.' + key, version_};
  }

  size_t choice(const auto &names) {
    std::string name;
    read(name);
    const auto found = std::find(names.begin(), names.end(), name);
    require(found != names.end(), "a known kind");
    return found - names.begin();
  }

  void check(const Array &array) const {
    require(byteCount(array.shape, array.type) == array.bytes.size(), "as large as its shape says");
  }

  void check(const Parameter &parameter) const {
    require(parameter.type || parameter.kind == ParameterKind::Pointer, "given a type");
    require(parameter.shape.empty() || parameter.kind != ParameterKind::Scalar, "without a shape");
    for (const int64_t size : parameter.shape)
      require(size >= dynamicSize, "without sizes below -1");
  }

  void check(const auto & /*field*/) const {}

  const Json &json_;
  Blobs &blobs_;
  std::string path_;
  uint32_t version_;
};

/// The JSON is an object whose one key, `kind`, says what it holds.
template <typename T>
std::string writeJson(const char *kind, const T &value, std::vector<std::string_view> &blobs) {
  Json manifest;
  manifest[kind] = Writer(blobs).write(value);
  return manifest.dump(-1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace);
}

template <typename T> Result<T> readJson(const char *kind, const Container &container) {
  const Json manifest = Json::parse(container.manifest, nullptr, /*allow_exceptions=*/false);
  if (!manifest.is_object() || manifest.size() != 1)
    return fail(ErrorKind::BadInput, "damaged {}: the manifest is not a JSON object with one key",
                kind);
  if (manifest.begin().key() != kind)
    return fail(ErrorKind::BadInput, "expected an irscope {}, but found \"{}\"", kind,
                manifest.begin().key());
  Reader::Blobs blobs(container.blobs.begin(), container.blobs.end());
  T value;
  try {
    Reader(manifest.front(), blobs, kind, container.version).read(value);
  } catch (const Damage &damage) {
    return fail(ErrorKind::BadInput, "damaged {}: {}", kind, damage.what());
  }
  return value;
}

template <typename T> std::string encode(const char *kind, const T &value) {
  Container container;
  const std::string manifest = writeJson(kind, value, container.blobs);
  container.manifest = manifest;
  return packContainer(container);
}

template <typename T> Result<T> decode(const char *kind, std::string_view bytes) {
  return readJson<T>(kind, TRY(unpackContainer(bytes, kind)));
}

} // namespace

std::string encodeSignatures(const std::vector<Signature> &signatures) {
  std::vector<std::string_view> noBlobs;
  return writeJson("signatures", signatures, noBlobs);
}

Result<std::vector<Signature>> decodeSignatures(std::string_view json) {
  return readJson<std::vector<Signature>>("signatures", {json, {}});
}

std::string encodeBundle(const Bundle &bundle) {
  return encode("bundle", bundle);
}

Result<Bundle> decodeBundle(std::string_view bytes) {
  return decode<Bundle>("bundle", bytes);
}

std::string encodeJob(const Job &job) {
  return encode("job", job);
}

Result<Job> decodeJob(std::string_view bytes) {
  return decode<Job>("job", bytes);
}

std::string encodeOutcome(const Outcome &outcome) {
  return encode("outcome", outcome);
}

Result<Outcome> decodeOutcome(std::string_view bytes) {
  return decode<Outcome>("outcome", bytes);
}

} // namespace irscope
