// msrreg probe
#pragma once

namespace cli {

struct probe_options {
  bool json = false;
};

int run(const probe_options& options);

}  // namespace cli
