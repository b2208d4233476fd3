irscope_library(irscope_core fmt::fmt PRIVATE SQLiteCpp PkgConfig::xxhash PkgConfig::zstd
  irscope_demangle)
