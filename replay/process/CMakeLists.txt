irscope_library(irscope_process irscope_core PRIVATE Qt6::Core)
