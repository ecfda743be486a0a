#include "steps/emit/Guard.h"

#include "analysis/memory/Effects.h"
#include "source/text/Style.h"
#include "source/text/Suppression.h"

#include <llvm/ADT/StringExtras.h>

using namespace clang;

namespace unspill {
namespace {

using Statements = ArrayRef<Stmt *>;

Statements statementsOf(const CompoundStmt *block) { return {block->body_begin(), block->size()}; }

/// Some variables must be in a kernel's outermost block.
bool staysOutside(const Stmt *statement) {
  bool found = false;
  if (isa<DeclStmt>(statement))
    forEachVariable(statement, [&](const VarDecl *variable) {
      found |= !variable->hasLocalStorage() ||
               languageOf(variable->getASTContext()).mustBeOutermost(*variable);
    });
  return found;
}

/// Whether later text names something that `statement` declares.
bool isNamedIn(const Unit &unit, const Stmt *statement, Range later) {
  const auto *declaration = dyn_cast<DeclStmt>(statement);
  if (!declaration || staysOutside(statement))
    return false;
  return llvm::any_of(declaration->decls(), [&](const Decl *decl) {
    const auto *variable = dyn_cast<VarDecl>(decl);
    return !variable || variable->getType().isDestructedType() ||
           llvm::any_of(unit.uses(variable), [&](const DeclRefExpr *use) {
             return later.contains(unit.offset(use->getLocation()));
           });
  });
}

/// A guard compares values, which is enough only for an option that is an integer constant.
Text assertionsFor(const Unit &unit, const Condition &condition) {
  SmallVector<StringRef> words;
  llvm::SplitString(condition.test.text.str(), words, " ()*/+-=<&");
  std::vector<Text> assertions;
  for (const StringRef word : std::set(words.begin(), words.end()))
    if (unit.mayBeAnyValue(word))
      assertions.emplace_back(
          ("enum { " + word + "_must_be_an_integer_constant = " + word + " };").str());
  return lines(assertions).meaning(Vouched);
}

Outcome checkNoBarrier(const Unit &unit, const Stmt *statement, const Condition &condition) {
  if (!condition.isRunTime || has(unit, Feature::BarriersInBranches) ||
      !synchronizes(unit, statement))
    return std::nullopt;
  return Refusal{unit.place(statement), "its fallback would have to repeat a barrier",
                 "state how the host launches the kernel, so that none is needed"};
}

Text withFallback(Edits &edits, const Condition &condition, const Text &original) {
  edits.addsGuard = true;
  return edits.unit.style().branch(
      condition.test.text.meaning(Vouched),
      lines({assertionsFor(edits.unit, condition), original.duplicate()}), suppressed(original));
}

/// Guards `all[first..last]`, with `moved`, which come from before them, put at the top of both
/// arms.
Outcome guard(Edits &edits, const CompoundStmt *block, size_t first, size_t last,
              ArrayRef<const Stmt *> moved, const Condition &condition) {
  const Unit &unit = edits.unit;
  const Statements all = statementsOf(block);
  const unsigned blockEnd = unit.offset(block->getRBracLoc());
  const auto needsMore = [&] {
    const Range later{unit.extent(unit.withSemicolon(all[last])).end, blockEnd};
    const auto isNamed = [&](const Stmt *statement) { return isNamedIn(unit, statement, later); };
    return later.begin < later.end && (llvm::any_of(all.slice(first, last - first + 1), isNamed) ||
                                       llvm::any_of(moved, isNamed));
  };
  while (last + 1 < all.size() && needsMore())
    ++last;

  while (first < last && staysOutside(all[first]))
    ++first;
  while (first < last && staysOutside(all[last]))
    --last;
  const auto begin = edits.locateStatement(all[first]);
  const auto end = edits.locateStatement(all[last]);
  if (!begin || !end)
    return std::nullopt;
  const Range range =
      edits.withWholeConditionals(edits.withTrailingComment({begin->begin, end->end}));

  std::vector<Text> outside;
  std::vector<Text> inside;
  for (const Stmt *statement : moved)
    inside.push_back(edits.cutStatement(statement));
  for (const Stmt *statement : all.slice(first, last - first + 1)) {
    const auto *label = findNode(statement, [&](const Stmt *node) {
      const auto *entry = dyn_cast<SwitchCase>(node);
      const Stmt *owner = entry;
      while (owner && !isa<SwitchStmt>(owner))
        owner = unit.parent(owner);
      return isa<LabelStmt>(node) || (entry && !unit.encloses(statement, owner));
    });
    if (label)
      return Refusal{unit.place(label),
                     "this label cannot be in both the fast code and its fallback"};
    if (auto refusal = checkNoBarrier(unit, statement, condition))
      return refusal;
    if (staysOutside(statement))
      outside.push_back(edits.cutStatement(statement));
  }
  inside.push_back(edits.take(range));
  outside.push_back(withFallback(edits, condition, lines(inside)));
  edits.replace(range, lines(outside));
  return std::nullopt;
}

} // namespace

Outcome guardStatements(Edits &edits, const Stmt *first, const Stmt *last,
                        const Condition &condition) {
  const auto *block = dyn_cast_or_null<CompoundStmt>(edits.unit.parent(first));
  if (!block) {
    edits.replaceStatement(first, withFallback(edits, condition, edits.takeStatement(first)));
    return checkNoBarrier(edits.unit, first, condition);
  }
  const Statements all = statementsOf(block);
  return guard(edits, block, llvm::find(all, first) - all.begin(),
               llvm::find(all, last) - all.begin(), {}, condition);
}

Outcome guardVariables(Edits &edits, ArrayRef<const VarDecl *> variables,
                       const Condition &condition) {
  const Unit &unit = edits.unit;
  const auto holdsAll = [&](const Stmt *outer) {
    return isa<CompoundStmt>(outer) &&
           llvm::all_of(variables, [&](const VarDecl *v) { return isDeclaredIn(unit, v, outer); });
  };
  const Stmt *outer = unit.declaration(variables.front());
  while (!holdsAll(outer))
    outer = unit.parent(outer);
  const auto *block = cast<CompoundStmt>(outer);
  const Statements all = statementsOf(block);

  // A declaration with a constant value can wait until the first use.
  const auto canMove = [&](const Stmt *statement) {
    const auto *declaration = dyn_cast<DeclStmt>(statement);
    return declaration && llvm::all_of(declaration->decls(), [&](const Decl *decl) {
             return llvm::is_contained(variables, decl) && isPure(unit, statement) &&
                    !findNode<DeclRefExpr>(cast<VarDecl>(decl)->getInit());
           });
  };
  // A jump may pass a declaration again, or come back to what it declared.
  const bool hasLabels = findNode(block, llvm::IsaPred<LabelStmt>) ||
                         isa<SwitchStmt>(unit.parent(block) ? unit.parent(block) : block);
  const auto concerns = [&](const Stmt *statement) {
    return llvm::any_of(variables, [&](const VarDecl *v) {
      return isDeclaredIn(unit, v, statement) || findUse(statement, v);
    });
  };
  SmallVector<const Stmt *> moved;
  std::optional<size_t> first;
  size_t last = 0;
  for (size_t i = 0; i < all.size(); ++i) {
    if (!concerns(all[i]))
      continue;
    last = i;
    if (!first && !hasLabels && canMove(all[i]))
      moved.push_back(all[i]);
    else if (!first)
      first = i;
  }
  // Those that lie right before it need not move, and none can pass a namesake of what it uses.
  size_t start = first.value_or(last + 1);
  const auto hidesAName = [&](const Stmt *declaration) {
    return findNode<DeclRefExpr>(declaration, [&](const DeclRefExpr *name) {
      const StringRef word = identifierOf(name->getDecl());
      return localNamed(unit, edits.function, word, declaration) !=
             localNamed(unit, edits.function, word, all[start - 1]);
    });
  };
  while (!moved.empty() && (all[start - 1] == moved.back() || llvm::any_of(moved, hidesAName)))
    start = llvm::find(all, moved.pop_back_val()) - all.begin();
  return guard(edits, block, start, last, moved, condition);
}

const IfStmt *guardAround(const Unit &unit, const VarDecl *variable) {
  for (const Stmt *node = unit.declaration(variable); node; node = unit.parent(node))
    if (const auto *branch = dyn_cast_or_null<IfStmt>(unit.parent(node));
        branch && branch->getThen() == node &&
        !unit.text().isOriginal(unit.offset(branch->getIfLoc())))
      if (const auto *fallback = dyn_cast_or_null<CompoundStmt>(branch->getElse());
          fallback && !fallback->body_empty() &&
          isSuppressed(unit.text().str(), unit.offset(fallback->body_back()->getEndLoc()),
                       "any-rule"))
        return branch;
  return nullptr;
}

} // namespace unspill
