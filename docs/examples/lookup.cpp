// Decodes a register that is known only at run time.
#include <iostream>
#include <msrreg/database.hpp>

int main() {
  const auto found = msrreg::db::find("MSR_AMD_CPPC_REQ", msrreg::models::zen5);
  if (!found) {
    return 1;
  }
  for (const auto& field : msrreg::db::decode(*found, 0xff001569).fields) {
    std::cout << field.info->name << ' ' << field.value << '\n';
  }
}
