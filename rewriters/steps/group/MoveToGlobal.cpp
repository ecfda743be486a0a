#include "steps/group/MoveToGlobal.h"

#include "language/Language.h"

using namespace clang;

namespace unspill {

Outcome moveToGlobal(Edits &edits, const VarDecl *table) {
  const Unit &unit = edits.unit;
  if (table->hasLocalStorage()) {
    if (const auto start = edits.locate(unit.declaration(table)->getSourceRange()))
      edits.insert(start->begin, "static ");
    return std::nullopt;
  }
  const Language &language = languageOf(unit);
  const auto words = language.spaceWordsOf(*table);
  const auto sharesDeclaration = [&](const Decl *other) {
    return other != table && other->getBeginLoc() == table->getBeginLoc();
  };
  if (words.empty() || !unit.isInText(table->getLocation()) || table->getPreviousDecl() ||
      table->getMostRecentDecl() != table || table->hasExternalStorage() ||
      llvm::any_of(unit.declarations(), sharesDeclaration))
    return Refusal{unit.place(table->getLocation()),
                   "the memory of " + quote(table) + " is not named by one word of its own here"};
  edits.replace(unit.extent(words.front()), language.keyword(Space::Global, unit.style()));
  for (const SourceLocation word : llvm::drop_begin(words)) {
    const Range range = unit.extent(word);
    edits.replace({range.begin, range.end + (unit.text().str()[range.end] == ' ')}, {});
  }
  return std::nullopt;
}

} // namespace unspill
