#include "rules/Rule.h"

#include "source/text/Suppression.h"

namespace unspill {

bool Site::isEnabled(llvm::StringRef rule) const {
  return settings.only.empty() || llvm::is_contained(settings.only, rule);
}

bool Site::isEnabled(llvm::StringRef rule, clang::SourceLocation location) const {
  return isEnabled(rule) &&
         !(unit.isInText(location) && isSuppressed(unit.text().str(), unit.offset(location), rule));
}

decltype(Proposal::rewrite) byRecipe(std::function<Outcome(Transaction &)> recipe) {
  return [recipe = std::move(recipe)](Transaction &transaction, llvm::ArrayRef<const Proposal *>) {
    return Attempt{transaction.inEveryBuild(recipe)};
  };
}

} // namespace unspill
