#pragma once

#include <clocale>

namespace yoke {

/// Makes this thread decode UTF-8, whatever the user's locale.
class Utf8Locale {
public:
    Utf8Locale() {
        static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
        previous_ = uselocale(utf8);
    }
    ~Utf8Locale() { uselocale(previous_); }

private:
    locale_t previous_;
};

}  // namespace yoke
