// The project's own readers, each behind a function that takes any bytes.
#pragma once

#include <map>
#include <string_view>

namespace unspill::test {

/// Returns false if it rejects the bytes in the way that its callers expect. Any other exception
/// is a fault.
using Reader = bool (*)(std::string_view bytes);

/// By the name of the folder in seeds/ that holds good input for each.
const std::map<std::string_view, Reader> &readers();

} // namespace unspill::test
