yoke_library(yoke_scheduler
    SOURCES auto_policy.cpp block.cpp launch_shape.cpp region.cpp sharing.cpp split.cpp
            stream_plan.cpp tiling.cpp window.cpp)
