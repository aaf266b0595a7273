yoke_test(builtins_test
    SOURCES
        conversion_test.cpp
        engine.cpp
        group_test.cpp
        image_test.cpp
        integer_test.cpp
        math_test.cpp
        printf_test.cpp
        reference_image.cpp
        scalar_type.cpp
        vector_test.cpp
    USES yoke_compiler_client fmt::fmt)
add_dependencies(builtins_test yoke-compile)
target_compile_definitions(builtins_test PRIVATE YOKE_COMPILE="$<TARGET_FILE:yoke-compile>")
