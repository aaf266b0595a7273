yoke_library(yoke_scheduler
    SOURCES auto_policy.cpp balance.cpp block.cpp classic_policies.cpp
            launch_shape.cpp region.cpp sharing.cpp split.cpp
            stream_plan.cpp tiling.cpp window.cpp)
