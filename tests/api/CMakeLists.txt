# Black-box tests of the platform, through the system's ICD loader.
file(GLOB api_sources CONFIGURE_DEPENDS *.cpp)
yoke_test_program(api_tests
    SOURCES ${api_sources}
    USES yoke_opencl_loader nlohmann_json::nlohmann_json Threads::Threads)
target_precompile_headers(api_tests PRIVATE precompiled.hpp)
yoke_embed(api_tests kernels.cl)
