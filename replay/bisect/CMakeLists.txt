irscope_library(irscope_bisect irscope_debug PRIVATE nlohmann_json::nlohmann_json PkgConfig::re2)
