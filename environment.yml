# Builds irscope without root on any Linux; see docs/install.md.
name: irscope
channels:
  - conda-forge
  - nodefaults
dependencies:
  # The build
  - clangxx 22.*
  - cmake >=3.25
  - ninja
  - pkg-config
  # The libraries
  - cli11
  - cpp-expected
  - fmt
  - libarchive
  - llvmdev 22.1.*
  - mlir 22.1.*
  - nlohmann_json
  - qt6-main
  - re2
  - sqlitecpp
  - tbb-devel
  - tsl_robin_map
  - xxhash
  - zstd
  # The window
  - graphviz
