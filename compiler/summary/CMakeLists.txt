yoke_library(yoke_summary
    SOURCES
        access_model.cpp
        case.cpp
        footprint.cpp
        footprint_builder.cpp
        index_arrays.cpp
        integer_set.cpp
        interpreter.cpp
        interpreter_loops.cpp
        kernel_summary.cpp
        lattice.cpp
        linear_form.cpp
        set_image.cpp
        word_arithmetic.cpp
    USES yoke_xxhash)
