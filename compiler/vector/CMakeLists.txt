yoke_library(yoke_vector
    SOURCES
        vectorise_kernel.cpp
    USES yoke_llvm)
