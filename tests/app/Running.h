#pragma once

#include <nlohmann/json_fwd.hpp>

#include <string>
#include <string_view>
#include <vector>

namespace irscope::test {

using Words = std::vector<std::string>;

/// What a program that must succeed prints.
std::string outputOf(const Words &command, std::string_view input = {});

/// What irscope prints with `--json`, where it must end with `status`.
nlohmann::json reportOf(Words arguments, std::string_view input = {}, int status = 0);

/// The text of a file in the checkout.
std::string sourceText(std::string_view path);

/// mlir-opt's log of `builtin.module(pipeline)`; by default, of After dumps.
std::string mlirLog(std::string_view program, std::string_view pipeline,
                    const Words &flags = {"--mlir-print-ir-after-all"});

/// opt's log of a C program, which clang has not optimized.
std::string llvmLog(std::string_view program, std::string_view passes,
                    const Words &flags = {"-print-after-all"});
std::string unoptimized(std::string_view program);

/// The text under each header of a log.
Words bodiesOf(std::string_view log);

} // namespace irscope::test
