# irscope-run is copied to machines that have no libfmt.
irscope_library(irscope_run irscope_bundle Threads::Threads PRIVATE fmt::fmt-header-only)
