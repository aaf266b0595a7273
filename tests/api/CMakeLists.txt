# Black-box tests of the platform, through the system's ICD loader.
yoke_compile_without_sanitizers()
file(GLOB api_sources CONFIGURE_DEPENDS *.cpp)
yoke_test_program(api_tests
    SOURCES ${api_sources}
    USES yoke_opencl_loader nlohmann_json::nlohmann_json Threads::Threads)
target_precompile_headers(api_tests PRIVATE precompiled.hpp)
yoke_embed(api_tests image_kernels.cl kernels.cl pool_kernels.cl merge_kernels.cl
           variants_kernels.cl)

if(NOT YOKE_LLVM)
    return()
endif()

# Runs the tests on one list of members with one policy. Further arguments go to the tests.
function(yoke_api_test name members policy)
    add_test(NAME api_${name}
        COMMAND yoke-cli run --members ${members} --policy ${policy} -- $<TARGET_FILE:api_tests>
                ${ARGN})
    set(environment
        "YOKE_CACHE_DIR=${PROJECT_BINARY_DIR}/cache/yoke"
        "POCL_CACHE_DIR=${PROJECT_BINARY_DIR}/cache/pocl"
        # Otherwise PoCL compiles each kernel again for every local size and kind of offset.
        POCL_WORK_GROUP_SPECIALIZATION=0)
    if(policy STREQUAL "static")
        list(APPEND environment API_TESTS_MUST_SPLIT=1)
    endif()
    set_tests_properties(api_${name} PROPERTIES ENVIRONMENT "${environment}")
endfunction()

yoke_api_test(engine cpu auto)
yoke_api_test(two_engines cpu,cpu static)
yoke_api_test(one_shared pocl auto)
yoke_api_test(one_private pocl:memory=private single)
yoke_api_test(three_private pocl,pocl,pocl static)
yoke_api_test(shared_and_private cpu,libpocl,pocl:memory=private static)
yoke_api_test(four_members cpu:weight=2,pocl,pocl,pocl static --gtest_filter=Merge*:Irregular*)
yoke_api_test(five_engines cpu,cpu:weight=3,cpu,cpu,cpu static --gtest_filter=Merge*:Irregular*)
yoke_api_test(chunks cpu,cpu,cpu dynamic --gtest_filter=CommandModel*:Generated*:Irregular*:Stress*)
# Slow members make launches long enough for auto to split them, and to run them in pieces.
yoke_api_test(auto_pair cpu:slow=20,cpu:slow=30 auto:history=off
    --gtest_filter=CommandModel*:Generated*:Irregular*:Merge*:Stress*:Queue*:Event*)
yoke_api_test(emulated cpu:link=4G,libpocl:slow=1.5:link=4G static)

# The same for the tests that match a filter, on members with little memory.
function(yoke_capped_test name members policy filter)
    if(YOKE_SANITIZE)
        # A sanitizer's shadow memory would count as the buffers'.
        string(APPEND filter "-*DoNotPileUp*")
    endif()
    yoke_api_test(${name} ${members} ${policy})
    set_property(TEST api_${name} APPEND PROPERTY
        ENVIRONMENT API_TESTS_ARE_CAPPED=1 "GTEST_FILTER=${filter}")
endfunction()

yoke_capped_test(pool_engine cpu:mem=128K single Pool.*)
yoke_capped_test(pool_driver pocl:mem=128K auto Pool.*)
yoke_capped_test(pool_spread cpu:mem=128K,cpu:mem=128K auto Pool.*)
yoke_capped_test(pool_split cpu:mem=128K,cpu:mem=128K,libpocl:mem=128K static Pool.*)
yoke_capped_test(crowded_engines cpu:mem=20K,cpu:mem=24K static CommandModel.*Small*)
yoke_capped_test(crowded_driver pocl:mem=20K auto CommandModel.*Small*)
yoke_capped_test(crowded_staging pocl:mem=12M,cpu:mem=1M static CommandModel.*Staged:ImageModel.*)

# OpenCL 1.1 has no fills, and no markers that wait.
yoke_api_test(old_driver cpu,odd static --gtest_filter=CommandModel*:Event*:Queue*:Transfer*)
set_property(TEST api_old_driver APPEND PROPERTY
    ENVIRONMENT ODD_DRIVER=1.1 "YOKE_VENDORS=$<TARGET_FILE:odd_icd>")

add_test(NAME api_strict_rectangles
    COMMAND yoke-cli run --vendors $<TARGET_FILE:fake_driver> --members fake:memory=private
            -- $<TARGET_FILE:api_tests> --gtest_filter=*WidePitch*)
set_tests_properties(api_strict_rectangles PROPERTIES ENVIRONMENT FAKE_DRIVER_FAULT=gaps)
