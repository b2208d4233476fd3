# What every target shares: the include root, the warnings and core's header-only error type.
add_library(irscope_base INTERFACE)
target_include_directories(irscope_base INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_options(irscope_base INTERFACE
  -Wall -Wextra -Wshadow -Wimplicit-fallthrough -Wno-missing-field-initializers)
target_compile_definitions(irscope_base INTERFACE IRSCOPE_VERSION="${PROJECT_VERSION}")
target_link_libraries(irscope_base INTERFACE irscope_fmt tl::expected)
# From 12 on, fmt/core.h has fmt::format only on request. Before 11 it is much the lighter header.
if(fmt_VERSION VERSION_GREATER_EQUAL 12)
  target_compile_definitions(irscope_base INTERFACE FMT_DEPRECATED_HEAVY_CORE)
endif()
# With a time stamp in it, ccache could never reuse a precompiled header.
target_compile_options(irscope_base INTERFACE
  "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")
# Each shared library costs every start of a program about a millisecond.
target_link_options(irscope_base INTERFACE LINKER:--as-needed)

# Sets `out` to the C++ files under the current folder.
function(irscope_sources out)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.h)
  set(${out} ${sources} PARENT_SCOPE)
endfunction()

# Headers are most of the time that a small file takes to compile. Further arguments name those that
# the target uses throughout, beside these. None is the project's, so an edit rebuilds no more.
function(irscope_precompile name)
  target_precompile_headers(${name} PRIVATE <algorithm> <array> <filesystem> <functional> <map>
    <memory> <mutex> <optional> <ranges> <set> <span> <stop_token> <string> <unordered_map> <vector>
    <fmt/ranges.h> <tl/expected.hpp> ${ARGN})
endfunction()

# Makes the current folder a static library. Further arguments go to target_link_libraries.
function(irscope_library name)
  irscope_sources(sources)
  add_library(${name} STATIC ${sources})
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE CXX)
  target_link_libraries(${name} PUBLIC irscope_base ${ARGN})
  irscope_precompile(${name})
endfunction()

# Makes the current folder one GoogleTest program, linked with the further arguments.
function(irscope_tests name)
  irscope_sources(sources)
  add_executable(${name} ${sources})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  target_link_libraries(${name} PRIVATE irscope_test_support ${ARGN})
  # Tests compile three times faster unoptimized, and spend their time in the product.
  target_compile_options(${name} PRIVATE -O0)
  irscope_precompile(${name} <gmock/gmock.h>)
  # A test has an iree-opt only where it names one, whatever this machine has or has recorded.
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
    PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1" ENVIRONMENT_MODIFICATION "IREE_OPT=set:/none")
endfunction()
