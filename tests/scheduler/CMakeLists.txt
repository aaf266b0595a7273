yoke_test(scheduler_tests
    SOURCES auto_parts_test.cpp auto_policy_test.cpp balance_test.cpp
            region_test.cpp sharing_test.cpp simulator_test.cpp split_test.cpp
            stream_plan_test.cpp
    USES yoke_scheduler rapidcheck)
