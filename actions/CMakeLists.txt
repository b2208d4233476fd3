irscope_library(irscope_actions irscope_bisect irscope_parser PRIVATE Qt6::Core)
