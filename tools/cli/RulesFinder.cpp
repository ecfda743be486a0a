#include "RulesFinder.h"

#include <llvm/Support/Path.h>

namespace unspill::cli {

std::shared_ptr<const Rules> RulesFinder::forFile(const std::string &path) {
  auto [file, isNew] =
      fileOfDirectory.try_emplace(llvm::sys::path::parent_path(path).str(), options.rulesFile);
  if (isNew && options.rulesFile.empty())
    file->second = findRulesFile(path);
  std::shared_ptr<const Rules> &rules = rulesOfFile[file->second];
  if (!rules)
    rules = std::make_shared<const Rules>(load(file->second));
  return rules;
}

Rules RulesFinder::load(const std::string &rulesFile) const {
  Rules rules =
      rulesFile.empty() ? Rules::preset(options.target) : Rules::load(rulesFile, options.target);
  RulesValue overrides{
      .kind = RulesValue::Kind::List, .children = options.overrides, .key = "overrides"};
  rules.add({.kind = RulesValue::Kind::Map, .children = {overrides}});
  return rules;
}

} // namespace unspill::cli
