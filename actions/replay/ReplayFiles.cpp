#include "actions/replay/ReplayFiles.h"

#include "replay/bundle/Npy.h"
#include "replay/driver/constants/ParameterFiles.h"

namespace irscope {

namespace fs = std::filesystem;

fs::path fileOfArgument(std::string_view value) {
  return value.starts_with('@') ? value.substr(1) : "";
}

std::vector<fs::path> withArgumentFiles(std::vector<fs::path> files, const ReplayRequest &request) {
  for (const auto &[number, value] : request.arguments)
    files.push_back(fileOfArgument(value));
  for (const std::string &option : request.compile.parameterFiles)
    files.push_back(fileOfParameters(option));
  return files;
}

Result<void> addArrays(OutputFiles &files, const Replay &replay, const fs::path &folder) {
  const auto add = [&](const std::string &name, const Array &array) {
    return files.add(folder / (name + ".npy"), encodeNpy(array));
  };
  for (size_t i = 0; i < replay.inputs.size(); ++i)
    if (replay.bundle->signature.arguments[i].kind == ParameterKind::Tensor)
      TRY(add(argumentName(i), replay.inputs[i]));
  for (const Output &output : replay.outputs)
    TRY(add(output.name, output.value));
  return {};
}

} // namespace irscope
