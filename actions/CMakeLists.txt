irscope_library(irscope_actions irscope_bisect
  PRIVATE irscope_parser irscope_record Qt6::Core nlohmann_json::nlohmann_json PkgConfig::re2)
