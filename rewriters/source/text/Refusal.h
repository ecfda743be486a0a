// Why a step or a rule leaves something alone.
#pragma once

#include "source/text/Text.h"
#include "unspill/Finding.h"

#include <optional>
#include <variant>

namespace unspill {

/// A place that outlives re-parsing: in the program's own pieces, or in an included file.
using Place = std::variant<Origin, Location>;

struct Remark {
  Place place;
  std::string text;
};

struct Refusal {
  Place place;
  std::string reason;
  /// What the author could change, if anything.
  std::string cure;
};

/// Empty on success.
using Outcome = std::optional<Refusal>;

} // namespace unspill
