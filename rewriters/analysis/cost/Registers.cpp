#include "analysis/cost/Registers.h"

#include "analysis/memory/Elements.h"
#include "analysis/memory/Spaces.h"
#include "analysis/values/Affine.h"

#include <numeric>

using namespace clang;

namespace unspill {
namespace {

constexpr unsigned DeepestCall = 12;

/// The addresses that a compiler computes once, ahead of the loop, and then holds. Those that
/// differ only by a constant share a register pair.
int hoistedWords(const Unit &unit, const Stmt *loop) {
  llvm::DenseSet<const VarDecl *> changing = variablesWrittenIn(loop);
  forEachVariable(loop, [&](const VarDecl *variable) { changing.insert(variable); });

  std::set<std::string> addresses;
  forEach<ArraySubscriptExpr>(loop, [&](const ArraySubscriptExpr *access) {
    const VarDecl *base = variableNamedBy(access->getBase());
    if (!base || spaceOf(unit, access) != Space::Global ||
        findNode<DeclRefExpr>(access, [&](const DeclRefExpr *use) {
          return variableNamedBy(use) && changing.contains(variableNamedBy(use));
        }))
      return;
    std::string key = base->getNameAsString();
    const Affine index = affineOf(unit, access->getIdx()).value_or(Affine{});
    for (const auto &[text, term] : index.terms)
      key += " " + std::to_string(term.factor) + text;
    addresses.insert(key);
  });
  return 2 * static_cast<int>(addresses.size());
}

/// Lays a function out in a line, as a linear-scan allocator does: a variable lives from a write
/// to its last use, and all through any loop that it enters with a value.
class Pressure {
public:
  using Filter = llvm::function_ref<bool(const VarDecl *)>;

  Pressure(const Unit &unit, const FunctionDecl &function, Filter inRegisters)
      : unit(unit), inRegisters(inRegisters) {
    visit(function.getBody());
    std::vector<int> changes(now + 2);
    for (const auto &[variable, spans] : lives) {
      const int words = wordsOf(unit.ast(), variable->getType());
      for (const Range span : spans) {
        changes[span.begin] += words;
        changes[span.end + 1] -= words;
      }
    }
    for (const auto &[span, words] : hoisted) {
      changes[span.begin] += words;
      changes[span.end + 1] -= words;
    }
    std::partial_sum(changes.begin(), changes.end(), std::back_inserter(live));
  }

  /// The words live at each moment.
  std::vector<int> live;
  std::vector<std::pair<unsigned, const FunctionDecl *>> calls;

private:
  struct OpenLoop {
    unsigned begin;
    llvm::SmallPtrSet<const VarDecl *, 16> carried;
  };

  bool counts(const VarDecl *variable) const {
    // A kernel's arguments stay in constant memory.
    const auto *function = dyn_cast<FunctionDecl>(variable->getDeclContext());
    if (!isPrivate(variable) || (isa<ParmVarDecl>(variable) && function && isKernel(*function)))
      return false;
    return !holdsArray(variable->getType()) || (inRegisters && inRegisters(variable));
  }

  void touch(const VarDecl *variable, bool overwrites) {
    if (!counts(variable))
      return;
    auto &spans = lives[variable];
    ++now;
    if (spans.empty() || overwrites)
      spans.push_back({isa<ParmVarDecl>(variable) && !overwrites ? 0 : now, now});
    spans.back().end = now;
    // A value that was set before a loop lives all through it.
    for (OpenLoop &loop : loops)
      if (spans.back().begin < loop.begin) {
        loop.carried.insert(variable);
        break;
      }
  }

  void visit(const Stmt *node) {
    if (!node || isa<UnaryExprOrTypeTraitExpr>(node))
      return;
    if (const auto *declaration = dyn_cast<DeclStmt>(node)) {
      forEachVariable(declaration, [&](const VarDecl *variable) {
        visit(variable->getInit());
        if (variable->getInit())
          touch(variable, true);
      });
      return;
    }
    const auto *assignment = dyn_cast<BinaryOperator>(node);
    if (assignment && assignment->getOpcode() == BO_Assign) {
      visit(assignment->getRHS());
      const VarDecl *whole = variableNamedBy(assignment->getLHS());
      const DeclStmt *declaration = whole ? unit.declaration(whole) : nullptr;
      if (declaration && unit.parent(assignment) == unit.parent(declaration))
        return touch(whole, true);
      return visit(assignment->getLHS());
    }
    if (isa<DeclRefExpr>(node) && variableNamedBy(cast<Expr>(node)))
      return touch(variableNamedBy(cast<Expr>(node)), false);

    const auto *once = dyn_cast<DoStmt>(node);
    const bool repeats = isLoop(node) && !(once && isa<IntegerLiteral>(once->getCond()));
    if (repeats)
      loops.push_back({++now, {}});
    for (const Stmt *child : node->children())
      visit(child);
    if (repeats) {
      ++now;
      for (const VarDecl *variable : loops.back().carried)
        lives[variable].back().end = now;
      hoisted.emplace_back(Range{loops.back().begin, now}, hoistedWords(unit, node));
      loops.pop_back();
    }
    if (const auto *call = dyn_cast<CallExpr>(node); call && definitionCalledBy(call))
      calls.emplace_back(++now, definitionCalledBy(call));
  }

  const Unit &unit;
  Filter inRegisters;
  unsigned now = 0;
  llvm::DenseMap<const VarDecl *, SmallVector<Range, 1>> lives;
  std::vector<OpenLoop> loops;
  std::vector<std::pair<Range, int>> hoisted;
};

unsigned liveWords(const Unit &unit, const FunctionDecl &function, Pressure::Filter inRegisters,
                   llvm::DenseMap<const FunctionDecl *, unsigned> &known) {
  if (const auto [entry, isNew] = known.try_emplace(&function, 0); !isNew)
    return entry->second;
  const Pressure pressure(unit, function, inRegisters);
  unsigned most = *llvm::max_element(pressure.live);
  for (const auto &[moment, callee] : pressure.calls)
    most = std::max(most, pressure.live[moment] + liveWords(unit, *callee, inRegisters, known));
  return known[&function] = most;
}

unsigned wordsHeldByCallers(const Unit &unit, const FunctionDecl &function, unsigned depth) {
  unsigned most = 0;
  const auto callsIt = [&](const CallExpr *call) { return definitionCalledBy(call) == &function; };
  for (const FunctionDecl *caller : unit.functions()) {
    if (depth == DeepestCall || !findNode<CallExpr>(caller->getBody(), callsIt))
      continue;
    const Pressure pressure(unit, *caller, {});
    const unsigned above = wordsHeldByCallers(unit, *caller, depth + 1);
    for (const auto &[moment, callee] : pressure.calls)
      if (callee == &function)
        most = std::max(most, pressure.live[moment] + above);
  }
  return most;
}

} // namespace

unsigned wordsOf(const ASTContext &ast, QualType type) {
  constexpr unsigned WordBits = 32;
  if (const auto *array = ast.getAsConstantArrayType(type))
    return array->getZExtSize() * wordsOf(ast, array->getElementType());
  return type->isIncompleteType() ? 0 : llvm::divideCeil(ast.getTypeSize(type), WordBits);
}

unsigned liveWords(const Unit &unit, const FunctionDecl &function,
                   llvm::function_ref<bool(const VarDecl *)> inRegisters) {
  llvm::DenseMap<const FunctionDecl *, unsigned> known;
  return liveWords(unit, function, inRegisters, known);
}

unsigned wordsHeldByCallers(const Unit &unit, const FunctionDecl &function) {
  return wordsHeldByCallers(unit, function, 0);
}

} // namespace unspill
