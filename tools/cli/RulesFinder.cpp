#include "RulesFinder.h"

#include <llvm/Support/Path.h>

namespace unspill::cli {

std::shared_ptr<const Rules> RulesFinder::forFile(const std::string &path) {
  std::string directory = llvm::sys::path::parent_path(path).str();
  auto [files, isNew] = filesOfDirectory.try_emplace(directory);
  if (isNew) {
    files->second = findRulesFiles(directory.empty() ? "." : directory);
    if (!options.rulesFile.empty())
      files->second.user = options.rulesFile;
    if (options.untuned)
      files->second.tuned.clear();
  }
  std::shared_ptr<const Rules> &rules = rulesOfFiles[files->second];
  if (!rules)
    rules = std::make_shared<const Rules>(load(files->second));
  return rules;
}

Rules RulesFinder::load(const RulesFiles &files) const {
  Rules rules = Rules::load(files, options.target);
  RulesValue overrides{
      .kind = RulesValue::Kind::List, .children = options.overrides, .key = "overrides"};
  rules.add({.kind = RulesValue::Kind::Map, .children = {overrides}});
  return rules;
}

} // namespace unspill::cli
