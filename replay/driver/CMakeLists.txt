irscope_library(irscope_driver irscope_core irscope_bundle
  PRIVATE Qt6::Core nlohmann_json::nlohmann_json)
