#include "replay/driver/constants/ParameterFiles.h"

#include "core/support/Files.h"

#include <nlohmann/json.hpp>

#include <cstring>
#include <fstream>
#include <set>

namespace irscope {
namespace {

/// For what is read of a file at once, which is never a parameter's data.
constexpr uint64_t largestIndexBytes = uint64_t{100} << 20;

/// Reads the parameters of one file. Their names are the keys alone.
class IndexReader {
public:
  explicit IndexReader(const std::filesystem::path &path) : path_(path) {}

  Result<std::vector<SuppliedConstant>> read() {
    std::error_code error;
    size_ = std::filesystem::file_size(path_, error);
    if (!error)
      file_.open(path_, std::ios::binary);
    if (error || !file_)
      return fail(ErrorKind::BadInput, "cannot read the file: {}",
                  error ? error.message() : std::strerror(errno));
    const std::string start = TRY(bytesAt(0, std::min<uint64_t>(size_, 9)));
    if (start.starts_with("IRPA"))
      TRY(readArchives());
    else if (start.size() == 9 && start.back() == '{')
      TRY(readSafetensors(numberIn(start, 0)));
    else
      return fail(ErrorKind::BadInput, "expected an .irpa or a .safetensors file");
    return std::move(parameters_);
  }

private:
  static tl::unexpected<Error> damaged(std::string_view how) {
    return fail(ErrorKind::BadInput, "the file is damaged: {}", how);
  }

  /// Both formats are little-endian. The caller has checked the offset.
  static uint64_t numberIn(std::string_view bytes, size_t offset, size_t size = 8) {
    uint64_t number = 0;
    std::memcpy(&number, bytes.data() + offset, size);
    return number;
  }

  struct Range {
    uint64_t offset = 0;
    uint64_t size = 0;
  };

  /// `inner` counts from the start of `outer`.
  static Result<Range> within(Range outer, Range inner, std::string_view what) {
    if (inner.offset > outer.size || inner.size > outer.size - inner.offset)
      return damaged(fmt::format("{} lies past its end", what));
    return Range{outer.offset + inner.offset, inner.size};
  }

  static Range rangeIn(std::string_view bytes, size_t offset) {
    return {numberIn(bytes, offset), numberIn(bytes, offset + 8)};
  }

  Result<std::string> bytesAt(uint64_t offset, uint64_t size) {
    TRY(within({0, size_}, {offset, size}, "its index"));
    if (size > largestIndexBytes)
      return fail(ErrorKind::BadInput, "its index is larger than the limit of {} MiB",
                  largestIndexBytes >> 20);
    std::string bytes(size, '\0');
    if (!file_.seekg(static_cast<std::streamoff>(offset)).read(bytes.data(), std::ssize(bytes)))
      return fail(ErrorKind::BadInput, "cannot read the file");
    return bytes;
  }

  void add(std::string key, Range data) {
    parameters_.push_back({.name = std::move(key),
                           .byteCount = data.size,
                           .file = std::filesystem::absolute(path_),
                           .fileOffset = data.offset,
                           .fileStamp = stampOfFile(path_)});
  }

  Result<void> readSafetensors(uint64_t headerSize) {
    const nlohmann::json header =
        nlohmann::json::parse(TRY(bytesAt(8, headerSize)), nullptr, /*allow_exceptions=*/false);
    if (!header.is_object())
      return damaged("its header is not a JSON object");
    for (const auto &[key, tensor] : header.items()) {
      if (key == "__metadata__")
        continue;
      const auto ends = tensor.find("data_offsets");
      if (ends == tensor.end() || !ends->is_array() || ends->size() != 2 ||
          !ends->front().is_number_unsigned() || !ends->back().is_number_unsigned())
        return damaged(fmt::format("{} has no data_offsets", key));
      const uint64_t begin = ends->front();
      add(key, TRY(within({8 + headerSize, size_ - 8 - headerSize},
                          {begin, ends->back().get<uint64_t>() - begin}, "the data of " + key)));
    }
    return {};
  }

  /// A file may hold a chain of archives. Each one's offsets count from its own header.
  Result<void> readArchives() {
    constexpr uint64_t headerSize = 88;
    for (Range rest{0, size_};;) {
      const std::string header = TRY(bytesAt(rest.offset, headerSize));
      if (!header.starts_with("IRPA"))
        return damaged("a header is missing");
      if (const uint64_t version = numberIn(header, 4, 2); version != 0)
        return fail(ErrorKind::BadInput, "the archive has version {}, and irscope reads version 0",
                    version);
      const Range entries = TRY(within(rest, rangeIn(header, 40), "its index"));
      const Range names = TRY(within(rest, rangeIn(header, 56), "its index"));
      TRY(readEntries(numberIn(header, 32), TRY(bytesAt(entries.offset, entries.size)),
                      TRY(bytesAt(names.offset, names.size)),
                      TRY(within(rest, rangeIn(header, 72), "its data"))));
      const uint64_t next = numberIn(header, 16);
      if (next == 0)
        return {};
      rest = TRY(within(rest, {next, rest.size - next}, "a header"));
    }
  }

  Result<void> readEntries(uint64_t count, std::string_view entries, std::string_view names,
                           Range storage) {
    enum Type : uint8_t { Skipped, Splat, Data };
    constexpr size_t commonSize = 60;
    constexpr size_t dataSize = commonSize + 16;
    constexpr size_t splatSize = commonSize + 25;
    constexpr uint64_t alignment = 16;
    for (uint64_t number = 0; number < count; ++number) {
      const uint64_t size = entries.size() < commonSize ? 0 : numberIn(entries, 0);
      if (size < commonSize || size > entries.size())
        return damaged(fmt::format("entry {} is cut short", number));
      const std::string_view entry = entries.substr(0, size);
      entries.remove_prefix(
          std::min(entries.size(), (size + alignment - 1) / alignment * alignment));
      const uint64_t type = numberIn(entry, 8, 4);
      if (type == Skipped)
        continue;
      const Range name = TRY(within({0, names.size()}, rangeIn(entry, 20), "a name"));
      std::string key(names.substr(name.offset, name.size));
      if (type != Splat && type != Data)
        return fail(ErrorKind::BadInput,
                    "the data of {} is not in the archive; iree-convert-parameters puts it there",
                    key);
      if (size < (type == Data ? dataSize : splatSize))
        return damaged(fmt::format("the entry of {} is cut short", key));
      if (type == Data) {
        add(key, TRY(within(storage, rangeIn(entry, commonSize), "the data of " + key)));
        continue;
      }
      const uint64_t patternSize = numberIn(entry, splatSize - 1, 1);
      if (patternSize == 0 || patternSize > 16)
        return damaged(fmt::format("the pattern of {} has {} bytes", key, patternSize));
      parameters_.push_back(
          {.name = std::move(key),
           .byteCount = numberIn(entry, commonSize),
           .bytes = std::make_shared<std::string>(entry.substr(commonSize + 8, patternSize))});
    }
    return {};
  }

  const std::filesystem::path &path_;
  std::ifstream file_;
  uint64_t size_ = 0;
  std::vector<SuppliedConstant> parameters_;
};

} // namespace

std::filesystem::path fileOfParameters(const std::string &option) {
  return option.substr(option.find('=') + 1);
}

Result<std::vector<SuppliedConstant>> readParameterFiles(const std::vector<std::string> &options) {
  std::vector<SuppliedConstant> all;
  std::set<std::string> names;
  for (const std::string &option : options) {
    const std::string scope =
        option.substr(0, option.find('=') == option.npos ? 0 : option.find('='));
    const std::filesystem::path file = fileOfParameters(option);
    Result<std::vector<SuppliedConstant>> parameters = IndexReader(file).read();
    if (!parameters)
      return fail(ErrorKind::BadInput, "--parameters {}: {}", option, parameters.error().message);
    for (SuppliedConstant &parameter : *parameters) {
      const std::string key = std::exchange(parameter.name, parameterName(scope, parameter.name));
      if (!names.insert(parameter.name).second)
        return fail(ErrorKind::BadInput, "--parameters {}: its scope has {} already", option, key);
      all.push_back(std::move(parameter));
    }
  }
  return all;
}

} // namespace irscope
