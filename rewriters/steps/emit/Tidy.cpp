#include "steps/emit/Tidy.h"

#include "analysis/loops/Loops.h"
#include "analysis/memory/Effects.h"
#include "analysis/values/Constants.h"
#include "source/text/Suppression.h"
#include "steps/emit/Declarators.h"

using namespace clang;

namespace unspill {
namespace {

class Tidier {
public:
  Tidier(Edits &edits, const llvm::StringSet<> &kept);
  void visit(const Stmt *statement);

private:
  bool isUnused(const VarDecl *variable) const;

  Edits &edits;
  const Unit &unit;
  const llvm::StringSet<> &kept;
  llvm::DenseSet<const VarDecl *> unused;
};

Tidier::Tidier(Edits &edits, const llvm::StringSet<> &kept)
    : edits(edits), unit(edits.unit), kept(kept) {
  std::vector<const VarDecl *> variables;
  forEachVariable(edits.function.getBody(),
                  [&](const VarDecl *variable) { variables.push_back(variable); });
  // Later ones first: their initialisers may be all that uses an earlier one.
  for (const VarDecl *variable : llvm::reverse(variables))
    if (isUnused(variable))
      unused.insert(variable);
}

bool Tidier::isUnused(const VarDecl *variable) const {
  const auto isInUnused = [&](const DeclRefExpr *use) {
    const auto *declaration = dyn_cast<DeclStmt>(unit.statementOf(use));
    return declaration && llvm::any_of(declaration->decls(), [&](const Decl *decl) {
             const auto *other = dyn_cast<VarDecl>(decl);
             return unused.contains(other) && other->getInit() &&
                    unit.encloses(other->getInit(), use);
           });
  };
  const DeclStmt *declaration = unit.declaration(variable);
  const QualType type = variable->getType();
  // An attribute can name a constant without a trace in the tree.
  const bool mayBeNamed =
      type.isConstQualified() && variable->isReferenced() && unit.uses(variable).empty();
  return (type->isArithmeticType() || type->isVectorType()) && isPlain(unit, variable) &&
         !kept.contains(variable->getName()) && llvm::all_of(unit.uses(variable), isInUnused) &&
         isPure(unit, variable->getInit()) && isa<CompoundStmt>(unit.parent(declaration)) &&
         unit.isWritten(variable->getLocation()) && unit.isWritten(declaration->getEndLoc()) &&
         !mayBeNamed &&
         !isSuppressed(unit.text().str(), unit.offset(variable->getLocation()), "scalarize-array");
}

void Tidier::visit(const Stmt *statement) {
  const auto drops = [&](const Decl *decl) { return unused.contains(dyn_cast<VarDecl>(decl)); };
  if (const auto *declaration = dyn_cast<DeclStmt>(statement)) {
    if (llvm::any_of(declaration->decls(), drops))
      removeDeclarators(edits, declaration, drops);
    return;
  }
  for (const Stmt *child : statement->children())
    if (child && !isa<Expr>(child))
      visit(child);

  // A compiler warns that a block after `for (...);` looks like the loop's body.
  if (const Stmt *body = isa<ForStmt, WhileStmt>(statement) ? Loop(statement).body : nullptr;
      isa_and_nonnull<NullStmt>(body) && unit.isWritten(body->getBeginLoc()))
    if (const auto *next = dyn_cast_or_null<CompoundStmt>(statementAfter(unit, statement));
        next && unit.isWritten(next->getLBracLoc()) &&
        !unit.text().isOriginal(unit.offset(next->getLBracLoc())))
      edits.replace(unit.extent(body->getSourceRange()), " {}");

  const auto *block = dyn_cast<CompoundStmt>(statement);
  const auto *outer = block ? dyn_cast_or_null<CompoundStmt>(unit.parent(block)) : nullptr;
  if (!outer || !unit.isWritten(block->getLBracLoc()) || !unit.isWritten(block->getRBracLoc()) ||
      unit.text().isOriginal(unit.offset(block->getLBracLoc())))
    return;
  const bool declares = llvm::any_of(block->body(), [&](const Stmt *inner) {
    return isa<DeclStmt>(inner) && !llvm::all_of(cast<DeclStmt>(inner)->decls(), drops);
  });
  // A block that is all there is in another needs no braces of its own, if that one keeps its.
  const bool fillsOuter =
      outer->size() == 1 && unit.parent(outer) && !isa<CompoundStmt>(unit.parent(outer));
  if (!declares || fillsOuter)
    edits.replaceStatement(block, edits.takeBody(block));
}

} // namespace

llvm::StringSet<> unusedVariablesOf(const Unit &unit, const FunctionDecl &function) {
  llvm::StringSet<> names;
  forEachVariable(function.getBody(), [&](const VarDecl *variable) {
    if (unit.uses(variable).empty())
      names.insert(variable->getName());
  });
  return names;
}

Outcome tidy(Edits &edits, const llvm::StringSet<> &kept) {
  Tidier(edits, kept).visit(edits.function.getBody());
  return std::nullopt;
}

} // namespace unspill
