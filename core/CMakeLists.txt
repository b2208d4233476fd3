irscope_library(irscope_core TBB::tbb tsl::robin_map
  PRIVATE SQLiteCpp PkgConfig::re2 PkgConfig::xxhash PkgConfig::zstd Threads::Threads
  Qt6::Core irscope_demangle)
