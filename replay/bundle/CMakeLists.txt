irscope_library(irscope_bundle PRIVATE nlohmann_json::nlohmann_json)
target_include_directories(irscope_bundle SYSTEM PRIVATE ${xxhash_INCLUDE_DIRS})
