// Small pieces of C++ source. Text from the database passes through `comment` or `string_literal`.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "model.hpp"

namespace gen {

/// Lines that start with `prefix`, such as "  /// ". Empty for empty text.
std::string comment(std::string_view prefix, std::string_view text);

std::string string_literal(std::string_view text);

/// One statement or declaration, broken at spaces outside literals to fit the page.
std::string code_line(unsigned indent, std::string_view code);

/// The body of a function that returns `value` in an optional. The other two may be empty.
std::string result_statements(unsigned indent, const std::string& condition,
                              const std::string& value, const std::string& divider);

/// The clang-tidy checks that would have an expression written otherwise than its author did.
constexpr const char* unlinted = "*-c-arrays,*-nested-conditional-*,*-simplify-boolean-expr";

/// The top of a generated file.
std::string preamble(std::string_view origin, std::string_view description);

/// 0xc001'02b0.
std::string hex(std::uint64_t number);

/// "26:20,15:0".
std::string bits_text(const field& part);

/// "concat<bits<26, 20>, bits<15, 0>, zeros<4>>", with `library` before each template.
std::string layout_type(const field& part, std::string_view library);

/// "models::zen4 | models::zen5".
std::string models_expression(const catalog& shared, model_set models);

/// 8, 16, 32 or 64.
unsigned storage_width(unsigned width);

/// "0x8000001b.0.eax[11] = 1".
std::string gate_text(const gate& source);

}  // namespace gen
