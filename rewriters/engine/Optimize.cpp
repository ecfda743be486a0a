#include "unspill/Optimize.h"

#include <algorithm>

namespace unspill {

Result optimize(const Program &, const SettingsFor &) { return {}; }

std::string applyEdits(std::string_view bytes, std::string_view path,
                       std::span<const Finding> findings) {
  std::vector<const Edit *> edits;
  for (const Finding &finding : findings)
    for (const Edit &edit : finding.edits)
      if (edit.path == path)
        edits.push_back(&edit);
  std::ranges::stable_sort(edits, {}, &Edit::offset);
  std::string result;
  std::size_t done = 0;
  for (const Edit *edit : edits) {
    result.append(bytes.substr(done, edit->offset - done)).append(edit->text);
    done = edit->offset + edit->length;
  }
  return result.append(bytes.substr(done));
}

std::span<const RuleDescription> builtinRules() {
  static constexpr RuleDescription rules[] = {
      {"scalarize-array",
       "A private array becomes scalar variables, and the loops over it are unrolled."},
      {"localize-array", "A private array under a data-dependent index moves to __local, one "
                         "conflict-free column per work-item."},
      {"stage-table", "A read-only table goes where its index pattern is fast: __constant if the "
                      "index is uniform, a copy in __local if not."},
      {"broadcast-uniform", "Loads that are the same for the whole work-group are made once and "
                            "shared through __local."},
      {"group-index", "get_global_id(d) / get_local_size(d) becomes the group id."},
      {"work-group-size", "Adds reqd_work_group_size from the stated launch size."}};
  return rules;
}

} // namespace unspill
