#include "analysis/loops/Folder.h"

#include "analysis/memory/Effects.h"

using namespace clang;

namespace unspill {
namespace {

bool isSame(const Integer &left, const Integer &right) {
  return left && right && llvm::APSInt::isSameValue(*left, *right);
}

std::optional<bool> truthOf(const Integer &value) {
  return value ? std::optional(value->getBoolValue()) : std::nullopt;
}

} // namespace

void addCause(Causes &causes, unsigned number) {
  causes.resize(std::max<size_t>(causes.size(), number + 1));
  causes.set(number);
}

void Summary::add(const Knowledge &knowledge) {
  onlyValue =
      count++ == 0 || isSame(onlyValue, knowledge.constant) ? knowledge.constant : std::nullopt;
  isAlwaysConstant &= knowledge.constant.has_value();
  isOpaque |= knowledge.isOpaque;
  causes |= knowledge.causes;
}

unsigned Folder::define(Definition definition) {
  result.definitions.push_back(std::move(definition));
  return result.definitions.size() - 1;
}

void Folder::need(const VarDecl *variable) {
  if (const auto found = state.variables.find(variable); found != state.variables.end())
    result.definitions[found->second.definition].isNeeded = true;
}

bool Folder::isSpelled(const Expr *expr) const {
  return unit.spelled(expr->getSourceRange()) && !isInOpaqueCall(unit, expr);
}

bool Folder::varies(const Knowledge &knowledge) const {
  return knowledge.causes.any() &&
         static_cast<size_t>(knowledge.causes.find_first()) < scenario.loops.size();
}

Folder::Attempt Folder::attempt(const Expr *expr, bool guesses) {
  Attempt tried;
  const auto load = [&](const VarDecl *variable) -> Integer {
    for (const auto &[stored, value] : llvm::reverse(tried.stores))
      if (stored == variable)
        return value;
    const auto found = state.variables.find(variable);
    if (found == state.variables.end() ||
        !(found->second.constant || (guesses && !found->second.isOpaque)))
      return std::nullopt;
    tried.causes |= found->second.causes;
    tried.reads.push_back(found->second.definition);
    return found->second.constant.value_or(unit.ast().MakeIntValue(1, variable->getType()));
  };
  const auto store = [&](const VarDecl *variable, const llvm::APSInt &value) {
    tried.stores.emplace_back(variable, value);
    return scenario.tracked.contains(variable);
  };
  const auto pin = [&](const std::string &text, std::int64_t value) {
    if (isGuaranteed(unit, expr, text, value))
      return true;
    const std::pair fact(text, value);
    if (!llvm::is_contained(scenario.pins, fact))
      scenario.pins.push_back(fact);
    const unsigned number =
        scenario.loops.size() + (llvm::find(scenario.pins, fact) - scenario.pins.begin());
    addCause(tried.causes, number);
    return !allowedPins || (number < allowedPins->size() && allowedPins->test(number));
  };
  if (expr->getType()->isIntegralOrEnumerationType())
    tried.constant = evaluate(unit, expr, {load, store, pin});
  return tried;
}

Knowledge Folder::blame(const Expr *expr) {
  Knowledge knowledge{.isOpaque = !attempt(expr, /*guesses=*/true).constant};
  forEach<DeclRefExpr>(expr, [&](const DeclRefExpr *name) {
    if (const auto found = state.variables.find(variableNamedBy(name));
        found != state.variables.end())
      knowledge.causes |= found->second.causes;
  });
  return knowledge;
}

Knowledge Folder::inspect(const Expr *expr) {
  const Attempt tried = attempt(expr);
  return tried.constant && tried.stores.empty() ? static_cast<const Knowledge &>(tried)
                                                : blame(expr);
}

void Folder::skip(const Expr *expr) {
  forEach<DeclRefExpr>(expr,
                       [&](const DeclRefExpr *name) { folded.insert(variableNamedBy(name)); });
}

SmallVector<unsigned, 1> Folder::commit(const Attempt &tried, bool keepsText, bool isRemovable) {
  SmallVector<unsigned, 1> stores;
  for (const auto &[variable, value] : tried.stores) {
    Definition definition{variable, value, {}, !isRemovable};
    if (keepsText)
      definition.inputs.assign(tried.reads);
    if (isUnrolling)
      folded.insert(variable);
    stores.push_back(define(std::move(definition)));
    state.variables[variable] = {{value, false, tried.causes}, stores.back()};
  }
  return stores;
}

std::optional<bool> Folder::walk(const Expr *expr, std::vector<Fold> &folds) {
  const bool isIndex = scenario.indices.contains(expr);
  if (!isIndex && isa<ImplicitCastExpr, ConstantExpr>(expr)) {
    const auto *cast = dyn_cast<CastExpr>(expr);
    const auto truth = walk(llvm::cast<Expr>(*expr->child_begin()), folds);
    return cast && cast->getCastKind() == CK_IntegralCast ? std::nullopt : truth;
  }
  const Expr *bare = expr->IgnoreImpCasts();
  const Attempt tried = attempt(bare);
  if (isIndex)
    result.indices[expr].add(tried.constant ? static_cast<const Knowledge &>(tried) : blame(bare));
  if (tried.constant) {
    const bool hasStores = !tried.stores.empty();
    const bool isWanted =
        varies(tried) || (hasStores && isUnrolling) || (isIndex && !isa<IntegerLiteral>(bare));
    // Parts of a macro's text fold only where the macro has to be expanded anyway.
    const auto isOwnIndex = [&](const Expr *part) {
      return part != expr && scenario.indices.contains(part);
    };
    // A number would not have the type that another build gives the option.
    const bool keepsType = isIndex || bare->isKnownToHaveBooleanValue() || storedBy(bare) ||
                           !findUntypedOption(unit, bare);
    if (isWanted && keepsType &&
        (isIndex || hasStores || isa<DeclRefExpr>(bare) || isSpelled(bare)) &&
        !findNode<Expr>(bare, isOwnIndex)) {
      skip(bare);
      folds.push_back({Fold::Constant, bare, *tried.constant, nullptr, commit(tried, false, true)});
      return tried.constant->getBoolValue();
    }
  }
  const auto truth = walkParts(bare, folds);
  return tried.constant ? truthOf(tried.constant) : truth;
}

std::optional<bool> Folder::walkParts(const Expr *expr, std::vector<Fold> &folds) {
  if (isa<UnaryExprOrTypeTraitExpr>(expr))
    return std::nullopt;
  if (isa<DeclRefExpr>(expr)) {
    need(variableNamedBy(expr));
    return std::nullopt;
  }
  if (const auto *parens = dyn_cast<ParenExpr>(expr))
    return walk(parens->getSubExpr(), folds);
  const auto *op = dyn_cast<BinaryOperator>(expr);
  const auto *choice = dyn_cast<ConditionalOperator>(expr);
  if (op && op->isLogicalOp() && op->getType()->isScalarType())
    return walkLogical(op, folds);
  if (const VarDecl *variable = variableNamedBy(storedBy(expr));
      scenario.tracked.contains(variable)) {
    walkStore(expr, variable, folds);
  } else if (choice && choice->getCond()->getType()->isScalarType()) {
    walkChoice(choice, folds);
  } else if (op && op->isAssignmentOp()) {
    walk(op->getRHS(), folds);
    walk(op->getLHS(), folds);
  } else if (!op || !walkIdentity(op, folds)) {
    for (const Stmt *child : expr->children())
      if (child)
        walk(cast<Expr>(child), folds);
  }
  return std::nullopt;
}

std::optional<bool> Folder::walkLogical(const BinaryOperator *op, std::vector<Fold> &folds) {
  const bool decisive = op->getOpcode() == BO_LOr;
  const auto isNeutral = [&](const Expr *operand) {
    const Knowledge known = inspect(operand);
    return truthOf(known.constant) == !decisive && varies(known) && isSpelled(op);
  };
  const auto reduceTo = [&](const Expr *operand, const Expr *neutral) {
    skip(neutral);
    const auto truth = walk(operand, folds);
    folds.push_back({Fold::Operand, op, llvm::APSInt(), operand});
    return truth;
  };
  if (isNeutral(op->getLHS()))
    return reduceTo(op->getRHS(), op->getLHS());
  if (isPure(unit, op->getLHS()) && isNeutral(op->getRHS()))
    return reduceTo(op->getLHS(), op->getRHS());
  const Knowledge choice = inspect(op->getLHS());
  if (truthOf(choice.constant) == decisive && varies(choice) && isSpelled(op) &&
      isPure(unit, op->getRHS())) {
    // The indices that never run count as resolved.
    std::vector<Fold> dropped;
    walk(op->getRHS(), dropped);
    return reduceTo(op->getLHS(), op->getRHS());
  }
  const auto left = walk(op->getLHS(), folds);
  const bool changes = !isPure(unit, op->getRHS());
  const State before = changes ? state : State();
  const auto right = walk(op->getRHS(), folds);
  if (changes && left != !decisive)
    merge(before, choice);
  if (left == decisive || right == decisive)
    return decisive;
  return left ? right : std::nullopt;
}

void Folder::walkChoice(const ConditionalOperator *choice, std::vector<Fold> &folds) {
  const Knowledge test = inspect(choice->getCond());
  if (test.constant && varies(test) && isSpelled(choice)) {
    const Expr *arm =
        test.constant->getBoolValue() ? choice->getTrueExpr() : choice->getFalseExpr();
    const Stmt *user = unit.user(choice);
    // Without the ?: in between, a product could fuse with the sum around it.
    const bool mayFuse = isContractible(arm) &&
                         !isa_and_nonnull<DeclStmt, CallExpr, ReturnStmt>(user) &&
                         !(isa_and_nonnull<BinaryOperator>(user) &&
                           cast<BinaryOperator>(user)->getOpcode() == BO_Assign);
    if (!mayFuse && !hasGenericType(unit, choice)) {
      skip(choice->getCond());
      walk(arm, folds);
      folds.push_back({Fold::Operand, choice, llvm::APSInt(), arm});
      return;
    }
  }
  walk(choice->getCond(), folds);
  const bool changes =
      !isPure(unit, choice->getTrueExpr()) || !isPure(unit, choice->getFalseExpr());
  State other = changes ? state : State();
  walk(choice->getTrueExpr(), folds);
  if (changes)
    std::swap(state, other);
  walk(choice->getFalseExpr(), folds);
  if (changes)
    merge(other, test);
}

bool Folder::walkIdentity(const BinaryOperator *op, std::vector<Fold> &folds) {
  const BinaryOperatorKind kind = op->getOpcode();
  const bool commutes = llvm::is_contained({BO_Add, BO_Mul, BO_Or, BO_Xor}, kind);
  if (!isUnrolling || !op->getType()->isIntegerType() ||
      !(commutes || kind == BO_Sub || op->isShiftOp()) || !isPure(unit, op))
    return false;
  for (const auto &[operand, other] :
       {std::pair(op->getLHS(), op->getRHS()), std::pair(op->getRHS(), op->getLHS())}) {
    const Attempt known = attempt(other);
    if (known.constant && *known.constant == (kind == BO_Mul) && varies(known) &&
        (commutes || other == op->getRHS()) && isSpelled(op) &&
        unit.ast().hasSameUnqualifiedType(operand->IgnoreImpCasts()->getType(), op->getType()) &&
        !hasGenericType(unit, op)) {
      skip(other);
      walk(operand, folds);
      folds.push_back({Fold::Operand, op, llvm::APSInt(), operand});
      return true;
    }
  }
  return false;
}

void Folder::walkStore(const Expr *store, const VarDecl *variable, std::vector<Fold> &folds) {
  const Attempt tried = attempt(store);
  const Knowledge unknown = tried.constant ? Knowledge() : blame(store);
  const auto *assignment = dyn_cast<BinaryOperator>(store);
  if (assignment)
    walk(assignment->getRHS(), folds);
  if (!assignment || assignment->isCompoundAssignmentOp())
    need(variable);
  if (tried.constant)
    state.variables[variable] = {{tried.stores.back().second, false, tried.causes}, define({})};
  else if (unknown.isOpaque)
    state.variables.erase(variable);
  else
    state.variables[variable] = {unknown, define({})};
}

void Folder::walkDiscarded(const Expr *expr, std::vector<Fold> &folds, bool isRemovable) {
  const Attempt tried = storedBy(expr->IgnoreParens()) ? attempt(expr) : Attempt();
  if (!tried.constant) {
    walk(expr, folds);
    return;
  }
  const bool keepsText = !varies(tried) && tried.stores.size() == 1;
  if (!keepsText)
    skip(expr);
  folds.push_back({Fold::Stores, expr, llvm::APSInt(), nullptr,
                   commit(tried, keepsText, isRemovable), keepsText});
}

Knowledge Folder::decide(const Expr *test, std::vector<Instance> &effects) {
  const Attempt tried = attempt(test);
  if (!tried.constant || !(varies(tried) || (isUnrolling && !tried.stores.empty())))
    return {};
  skip(test);
  if (!tried.stores.empty())
    effects.push_back(
        {Instance::Kept,
         test,
         {{Fold::Stores, test, llvm::APSInt(), nullptr, commit(tried, false, true)}}});
  return static_cast<const Knowledge &>(tried);
}

void Folder::declare(const VarDecl *variable, std::vector<Fold> &folds) {
  state.variables.erase(variable);
  const Expr *initial = variable->getInit();
  if (!initial)
    return;
  const Attempt tried = scenario.tracked.contains(variable) ? attempt(initial) : Attempt();
  const Knowledge known = tried.constant ? static_cast<const Knowledge &>(tried)
                          : scenario.tracked.contains(variable) ? blame(initial)
                                                                : Knowledge{.isOpaque = true};
  walk(initial, folds);
  if (!known.isOpaque)
    state.variables[variable] = {known, define({})};
}

void Folder::merge(const State &other, const Knowledge &choice) {
  if (!other.isReachable)
    return;
  if (!state.isReachable) {
    state = other;
    return;
  }
  const State::Variable opaque{{.isOpaque = true}};
  for (const auto &[variable, theirs] : other.variables)
    state.variables.try_emplace(variable, opaque);
  for (auto &[variable, ours] : state.variables) {
    const auto found = other.variables.find(variable);
    const State::Variable &theirs = found == other.variables.end() ? opaque : found->second;
    const bool differs = ours.definition != theirs.definition;
    if (differs)
      ours.definition = define({.inputs = {ours.definition, theirs.definition}});
    if (!isSame(ours.constant, theirs.constant) && (differs || ours.constant)) {
      ours.constant.reset();
      ours.isOpaque |= choice.isOpaque;
      ours.causes |= choice.causes;
    }
    ours.isOpaque |= theirs.isOpaque;
    ours.causes |= theirs.causes;
  }
}

void Folder::finish() {
  std::vector<Definition> &all = result.definitions;
  std::vector<unsigned> work;
  for (unsigned i = 0; i < all.size(); ++i)
    // A variable that folds nowhere is none of this rewrite's business.
    if (all[i].isNeeded || (all[i].variable && !folded.contains(all[i].variable))) {
      all[i].isNeeded = true;
      work.push_back(i);
    }
  while (!work.empty()) {
    const unsigned next = work.back();
    work.pop_back();
    for (const unsigned input : all[next].inputs)
      if (!std::exchange(all[input].isNeeded, true))
        work.push_back(input);
  }
}

} // namespace unspill
