# irscope-run is copied to machines that have no libfmt.
irscope_library(irscope_bundle PRIVATE fmt::fmt-header-only nlohmann_json::nlohmann_json)
