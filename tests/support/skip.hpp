#pragma once

#include <string_view>

namespace test {

/// Says why the running test case cannot run; return right after. Unless another case fails, the
/// whole program then counts as skipped, so keep such cases in programs of their own.
void skip(std::string_view reason);

}  // namespace test
