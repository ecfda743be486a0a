#include "analysis/loops/Liveness.h"

#include "analysis/memory/Uses.h"

#include <clang/Analysis/CFG.h>

using namespace clang;

namespace unspill {
namespace {

struct Graph {
  std::unique_ptr<CFG> flow;
  /// The block and the place in it of each element.
  llvm::DenseMap<const Stmt *, std::pair<const CFGBlock *, size_t>> places;
};

const Graph &graphOf(const Unit &unit, const FunctionDecl &function) {
  const auto [entry, isNew] =
      unit.memo<std::unordered_map<const FunctionDecl *, Graph>>().try_emplace(&function);
  Graph &graph = entry->second;
  if (!isNew)
    return graph;
  CFG::BuildOptions options;
  options.setAllAlwaysAdd();
  // A condition that is constant in this build need not be so in another.
  options.PruneTriviallyFalseEdges = false;
  // An enum can hold a value that has no name.
  options.AssumeReachableDefaultInSwitchStatements = true;
  graph.flow = CFG::buildCFG(&function, function.getBody(), &unit.ast(), options);
  if (!graph.flow)
    return graph;
  for (const CFGBlock *block : *graph.flow)
    for (const auto [index, element] : llvm::enumerate(*block))
      if (const auto statement = element.getAs<CFGStmt>())
        graph.places[statement->getStmt()] = {block, index};
  return graph;
}

/// Whether the element gives the variable a new value, or starts its life anew.
bool sets(const Stmt *element, const VarDecl *variable) {
  if (const auto *declaration = dyn_cast<DeclStmt>(element))
    return llvm::is_contained(declaration->decls(), variable);
  const auto *assignment = dyn_cast<BinaryOperator>(element);
  return assignment && assignment->getOpcode() == BO_Assign &&
         variableNamedBy(assignment->getLHS()) == variable;
}

} // namespace

CFG *flowGraphOf(const Unit &unit, const FunctionDecl &function) {
  return graphOf(unit, function).flow.get();
}

bool isDeadAfter(const Unit &unit, const VarDecl *variable, const Stmt *statement,
                 ArrayRef<const Stmt *> except) {
  if (isDeclaredIn(unit, variable, statement))
    return true;
  const Graph &graph = graphOf(unit, *cast<FunctionDecl>(ownerOf(variable)));
  const auto isInside = [&](const Stmt *node) {
    // The graph has declarations of its own, one for each declarator.
    if (const auto *declaration = dyn_cast<DeclStmt>(node))
      if (const auto *declared = dyn_cast<VarDecl>(*declaration->decl_begin()))
        node = unit.declaration(declared);
    return unit.encloses(statement, node);
  };

  // Walks backwards from each read until the variable is set. The value is one from after the
  // statement if the walk gets into the statement from outside it.
  struct Point {
    const CFGBlock *block;
    size_t end;
    bool hasBeenOutside;
  };
  std::vector<Point> pending;
  for (const DeclRefExpr *use : unit.uses(variable)) {
    const Access::Kind kind = accessOf(unit, use).kind;
    if (kind == Access::Write || kind == Access::Unevaluated ||
        llvm::any_of(except, [&](const Stmt *region) { return unit.encloses(region, use); }))
      continue;
    const auto place = graph.places.find(use);
    if (place == graph.places.end())
      return false;
    pending.push_back({place->second.first, place->second.second, !isInside(use)});
  }
  std::set<std::pair<const CFGBlock *, bool>> seen;
  while (!pending.empty()) {
    auto [block, end, hasBeenOutside] = pending.back();
    pending.pop_back();
    SmallVector<const Stmt *, 16> path;
    if (end == block->size() && block->getTerminatorStmt())
      path.push_back(block->getTerminatorStmt());
    for (const size_t index : llvm::reverse(llvm::seq(end)))
      if (const auto element = (*block)[index].getAs<CFGStmt>())
        path.push_back(element->getStmt());
    bool isSet = false;
    for (const Stmt *node : path) {
      const bool inside = isInside(node);
      if (inside && hasBeenOutside)
        return false;
      hasBeenOutside |= !inside;
      isSet = sets(node, variable);
      if (isSet)
        break;
    }
    hasBeenOutside |= block->getLoopTarget() && !isInside(block->getLoopTarget());
    for (const CFGBlock *before : block->preds())
      if (before && !isSet && seen.emplace(before, hasBeenOutside).second)
        pending.push_back({before, before->size(), hasBeenOutside});
  }
  return true;
}

} // namespace unspill
