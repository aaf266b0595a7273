yoke_library(yoke_analysis
    SOURCES
        access_collector.cpp
        analyse_kernel.cpp
        builtin_calls.cpp
        expression_graph.cpp
        expression_loops.cpp
        flatten_kernel.cpp
        lockstep.cpp
        model_export.cpp
        pointer_origins.cpp
        polynomial.cpp
        translator.cpp
        translator_builtins.cpp
        translator_control.cpp
    USES yoke_summary yoke_llvm)
