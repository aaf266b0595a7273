yoke_test(market_tests
    SOURCES faults_test.cpp packed_test.cpp read_test.cpp write_test.cpp
    USES yoke_market)
target_compile_definitions(market_tests PRIVATE
    "YOKE_SHARED_MATRICES=\"${PROJECT_SOURCE_DIR}/../shared/matrices\"")
