irscope_library(irscope_report irscope_core PRIVATE Qt6::Core)
