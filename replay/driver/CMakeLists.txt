irscope_library(irscope_driver irscope_core irscope_bundle irscope_process
  PRIVATE nlohmann_json::nlohmann_json)
