yoke_test(runtime_tests
    SOURCES formats_test.cpp image_shape_test.cpp settings_test.cpp share_results_test.cpp
            emulation_test.cpp lesson_format_test.cpp trace_test.cpp
    USES yoke_core rapidcheck)
