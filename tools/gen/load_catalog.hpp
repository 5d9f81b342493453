// CPU models, groups of them and sources, which every file can use.
#pragma once

#include <vector>

#include "document.hpp"
#include "model.hpp"

namespace gen {

/// A built-in entry gives way to one of the same name in an earlier document.
catalog load_catalog(const std::vector<document>& documents, fault_list& faults);

/// The "models" of `entry`; `enclosing` if it has none. Throws a mistake.
model_set models_at(const json& entry, model_set enclosing, const catalog& shared);

/// The "sources" and "provisional" of `entry`. Throws a mistake.
provenance provenance_at(const json& entry, const catalog& shared);

}  // namespace gen
