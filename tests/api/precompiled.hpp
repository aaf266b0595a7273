#pragma once

// The outside headers that nearly every API test needs, parsed once.

#include <CL/cl.h>
#include <CL/cl_ext.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <functional>
#include <memory>
#include <random>
#include <source_location>
#include <span>
#include <string>
#include <thread>
#include <vector>
