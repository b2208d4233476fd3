# irscope-run is copied to machines that have no libfmt.
irscope_library(irscope_bundle PRIVATE fmt::fmt-header-only nlohmann_json::nlohmann_json)
target_include_directories(irscope_bundle SYSTEM PRIVATE ${xxhash_INCLUDE_DIRS})
