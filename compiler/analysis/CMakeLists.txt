yoke_library(yoke_analysis
    SOURCES
        access_collector.cpp
        analyse_kernel.cpp
        builtin_calls.cpp
        expression_graph.cpp
        expression_loops.cpp
        flatten_kernel.cpp
        image_calls.cpp
        lockstep.cpp
        model_export.cpp
        pointer_origins.cpp
        polynomial.cpp
        translator.cpp
        translator_builtins.cpp
        translator_control.cpp
        translator_images.cpp
    USES yoke_summary yoke_llvm)
