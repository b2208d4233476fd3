#pragma once

#include "replay/bundle/Npy.h"
#include "tests/replay/bisect/Answer.h"

namespace irscope::test {

/// A function that stores `value`. Each `filler` makes another text with the same results.
inline std::string storing(int value, int filler = 0, const std::string &name = "f") {
  return fmt::format(R"(func.func @{}(%out: memref<i32>) {{
  %unused = arith.constant {} : i64
  %value = arith.constant {} : i32
  memref.store %value, %out[] : memref<i32>
  return
}})",
                     name, filler, value);
}

inline std::string unreadable(int filler) {
  return fmt::format("func.func @f(%out: memref<i32>) {{\n  toy.store %out, {}\n  return\n}}",
                     filler);
}

inline std::string dump(const std::string &when, const std::string &pass, const std::string &text) {
  return fmt::format("// -----// IR Dump {0} {1} ({1}) //----- //\n{2}\n\n", when, pass, text);
}

inline std::string inModule(const std::string &text) {
  return "module {\n" + text + "\n}";
}

class Bisect : public testing::Test {
protected:
  Answer ofLog(const std::string &log, std::vector<std::string> options = {}) const {
    return {folder.write("test.log", log), std::move(options)};
  }
  Answer of(const std::vector<std::string> &dumps, std::vector<std::string> options = {}) const {
    std::string log;
    for (size_t i = 0; i < dumps.size(); ++i)
      log += dump("After", fmt::format("pass{}", i + 1), dumps[i]);
    return ofLog(log, std::move(options));
  }
  /// The first of the texts is the compiler's input.
  Answer fromInput(std::vector<std::string> texts, std::vector<std::string> options = {}) const {
    options.push_back("--input=" + folder.write("input.mlir", texts.front()).string());
    texts.erase(texts.begin());
    return of(texts, std::move(options));
  }
  std::string expecting(int value) const {
    Array array{ElementType::I64, {}, std::vector<std::byte>(8)};
    array.setBits(0, value);
    return "--expect=arg0=@" + folder.write("want.npy", encodeNpy(array)).string();
  }

  const ScratchFolder folder;
};

} // namespace irscope::test
