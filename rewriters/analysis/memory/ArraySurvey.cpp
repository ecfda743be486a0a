#include "analysis/memory/ArraySurvey.h"

#include "analysis/memory/Elements.h"
#include "analysis/loops/Loops.h"
#include "analysis/memory/Pointers.h"
#include "source/builds/Macros.h"

using namespace clang;

namespace unspill {
namespace {

/// The call that a helper is being looked at for, and the one around that.
struct Context {
  const CallExpr *call;
  const Context *outer;
};

class Surveyor {
public:
  Surveyor(const Unit &unit, unsigned mostHelperNodes)
      : unit(unit), mostHelperNodes(mostHelperNodes) {}

  void follow(const VarDecl *variable, const Context *context);
  ArraySurvey result;

private:
  bool isPlainlyConstant(const Expr *expr, const Context *context, unsigned depth = 0) const;
  void followUse(const Expr *use, const Aliases &aliases, const Context *context);
  void followInto(const CallExpr *call, const Expr *argument, const Context *context);
  void noteIndex(const Expr *index, const Context *context);
  void block(const Stmt *where, std::string reason, std::string cure = {});

  const Unit &unit;
  unsigned mostHelperNodes;
};

bool Surveyor::isPlainlyConstant(const Expr *expr, const Context *context, unsigned depth) const {
  constexpr unsigned Deepest = 8;
  if (!expr || depth == Deepest || !isPure(expr))
    return false;
  const auto isConstant = [&](const VarDecl *variable) {
    if (const auto *parameter = dyn_cast<ParmVarDecl>(variable))
      return context &&
             writesIn(unit, variable,
                      parameter->getDeclContext()->getNonClosureAncestor()->getBody())
                 .empty() &&
             isPlainlyConstant(context->call->getArg(parameter->getFunctionScopeIndex()),
                               context->outer, depth + 1);
    if (const Expr *initial = onlyValueOf(unit, variable))
      return isPlainlyConstant(initial, context, depth + 1);
    for (const Stmt *outer = unit.parent(expr); outer; outer = unit.parent(outer))
      if (const auto bound = isa<ForStmt>(outer) ? boundOf(unit, Loop(outer), Loop(outer).condition)
                                                 : std::nullopt;
          bound && bound->counter.variable == variable)
        return isPlainlyConstant(bound->counter.start, context, depth + 1) &&
               isPlainlyConstant(bound->limit, context, depth + 1);
    return false;
  };
  return !findNode<Expr>(expr, [&](const Expr *part) {
    const VarDecl *variable = isa<DeclRefExpr>(part) ? variableNamedBy(part) : nullptr;
    return isa<CallExpr, ArraySubscriptExpr, MemberExpr>(part) ||
           (variable && !isConstant(variable));
  });
}

void Surveyor::noteIndex(const Expr *index, const Context *context) {
  if (!result.runTimeIndex && !isPlainlyConstant(index, context))
    result.runTimeIndex = index;
}

void Surveyor::block(const Stmt *where, std::string reason, std::string cure) {
  if (!result.obstacle)
    result.obstacle = Refusal{unit.place(where), std::move(reason), std::move(cure)};
}

void Surveyor::followInto(const CallExpr *call, const Expr *argument, const Context *context) {
  const StringRef builtin = builtinCalledBy(call);
  const auto width = [&](StringRef prefix) {
    StringRef rest = builtin;
    return rest.consume_front(prefix) && !rest.empty() && isDigit(rest.front());
  };
  if (width("vload") || width("vstore")) {
    result.isWritten |= width("vstore");
    return noteIndex(call->getArg(call->getNumArgs() - 2), context);
  }
  if (isShuffle(call)) {
    for (const Expr *scalar : scalarsOf(unit, call->getArg(call->getNumArgs() - 1)))
      noteIndex(scalar, context);
    return;
  }
  if (!argument->getType()->isPointerType() && !holdsArray(argument->getType()))
    return;
  if (!builtin.empty()) {
    result.isWritten = true;
    if (!builtinStoringThrough(unit, argument))
      block(call, "it is passed to '" + builtin.str() + "', which needs it in memory");
    return;
  }
  const Outcome obstacle = checkInlinable(unit, call);
  if (!result.obstacle)
    result.obstacle = obstacle;
  const FunctionDecl *helper = definitionCalledBy(call);
  if (helper && result.helperNodes <= mostHelperNodes)
    forEach(helper->getBody(), [&](const Stmt *) { ++result.helperNodes; });
  const unsigned position = llvm::find(call->arguments(), argument) - call->arg_begin();
  if (!helper || result.helperNodes > mostHelperNodes || position >= helper->getNumParams()) {
    result.isWritten = true;
    if (helper)
      block(call, "it is passed to " + quote(helper) + ", and inlining would copy too much code",
            "raise max-inlined-nodes, or pass --force");
    return;
  }
  const Context inner{call, context};
  follow(helper->getParamDecl(position), &inner);
}

void Surveyor::followUse(const Expr *use, const Aliases &aliases, const Context *context) {
  const auto concerns = [&](const Expr *expr) {
    return expr->isGLValue() ? aliases.liesIn(expr) || aliases.leadsInto(expr)
                             : aliases.leadsInto(expr);
  };
  const Expr *node = use;
  for (const Expr *outer; (outer = dyn_cast_or_null<Expr>(unit.parent(node))); node = outer) {
    const auto *op = dyn_cast<BinaryOperator>(outer);
    if (const Expr *stored = storedBy(outer); stored == node) {
      result.isWritten |= aliases.liesIn(node);
      if (!aliases.liesIn(node) && !(op && op->getOpcode() == BO_Assign) && !result.runTimeIndex)
        result.runTimeIndex = outer;
    } else if (stored && node->getType()->isPointerType() &&
               !aliases.pointers.contains(variableNamedBy(stored))) {
      result.isWritten = true;
      return block(outer, "its address is stored in " + unit.quote(stored));
    }
    const auto *load = dyn_cast<ImplicitCastExpr>(outer);
    const bool copiesWhole = load && aliases.liesIn(node) &&
                             (holdsArray(load->getType()) || load->getType()->isVectorType());
    if (const auto *call = dyn_cast<CallExpr>(outer))
      return followInto(call, node, context);
    if (!concerns(outer) && !copiesWhole)
      return;
    if (const auto *subscript = dyn_cast<ArraySubscriptExpr>(outer))
      noteIndex(subscript->getIdx(), context);
    else if (op && op->isAdditiveOp())
      noteIndex(node == op->getLHS() ? op->getRHS() : op->getLHS(), context);
    else if (const auto *choice = dyn_cast<ConditionalOperator>(outer))
      noteIndex(choice->getCond(), context);
  }
  if (isa_and_nonnull<AsmStmt>(unit.parent(node)) && node->isGLValue())
    result.isWritten = true;
}

void Surveyor::follow(const VarDecl *variable, const Context *context) {
  const Aliases aliases(unit, variable);
  llvm::SmallSetVector<const VarDecl *, 4> all = aliases.pointers;
  all.insert(variable);
  for (const VarDecl *carrier : all)
    for (const DeclRefExpr *use : unit.uses(carrier))
      if (accessOf(unit, use).kind != Access::Unevaluated)
        followUse(use, aliases, context);
}

} // namespace

Aliases::Aliases(const Unit &unit, const VarDecl *variable) : storage(variable) {
  if (variable->getType()->isPointerType())
    pointers.insert(std::exchange(storage, nullptr));
  const auto followUses = [&](const VarDecl *carrier) {
    for (const DeclRefExpr *use : unit.uses(carrier))
      for (const Stmt *node = use; isa_and_nonnull<Expr>(node); node = unit.parent(node)) {
        const Stmt *parent = unit.parent(node);
        const auto *assignment = dyn_cast_or_null<BinaryOperator>(parent);
        const VarDecl *target = nullptr;
        if (assignment && assignment->getOpcode() == BO_Assign && assignment->getRHS() == node)
          target = variableNamedBy(assignment->getLHS());
        else if (isa_and_nonnull<DeclStmt>(parent))
          forEachVariable(parent,
                          [&](const VarDecl *v) { target = v->getInit() == node ? v : target; });
        if (target && target->getType()->isPointerType() && isPrivate(target) &&
            leadsInto(cast<Expr>(node)))
          pointers.insert(target);
      }
  };
  if (storage)
    followUses(storage);
  for (size_t next = 0; next < pointers.size(); ++next)
    followUses(pointers[next]);
}

bool Aliases::leadsInto(const Expr *pointer) const {
  pointer = pointer->IgnoreParens();
  if (!pointer->getType()->isPointerType())
    return false;
  if (isa<DeclRefExpr>(pointer))
    return pointers.contains(variableNamedBy(pointer));
  if (const auto *cast = dyn_cast<CastExpr>(pointer))
    return cast->getCastKind() == CK_ArrayToPointerDecay ? liesIn(cast->getSubExpr())
                                                         : leadsInto(cast->getSubExpr());
  if (const auto *op = dyn_cast<UnaryOperator>(pointer))
    return op->getOpcode() == UO_AddrOf
               ? liesIn(op->getSubExpr())
               : op->isIncrementDecrementOp() && leadsInto(op->getSubExpr());
  if (const auto *op = dyn_cast<BinaryOperator>(pointer))
    return (!op->isCommaOp() && leadsInto(op->getLHS())) || leadsInto(op->getRHS());
  const auto *choice = dyn_cast<ConditionalOperator>(pointer);
  return choice && (leadsInto(choice->getTrueExpr()) || leadsInto(choice->getFalseExpr()));
}

bool Aliases::liesIn(const Expr *lvalue) const {
  lvalue = lvalue->IgnoreParens();
  if (const Expr *base = baseOf(lvalue))
    return base->getType()->isPointerType() ? leadsInto(base) : liesIn(base);
  if (const auto *op = dyn_cast<UnaryOperator>(lvalue))
    return op->getOpcode() == UO_Deref && leadsInto(op->getSubExpr());
  return storage && isa<DeclRefExpr>(lvalue) && variableNamedBy(lvalue) == storage;
}

ArraySurvey surveyArray(const Unit &unit, const VarDecl *variable, unsigned mostHelperNodes) {
  Surveyor surveyor(unit, mostHelperNodes);
  surveyor.follow(variable, nullptr);
  return std::move(surveyor.result);
}

Outcome checkInlinable(const Unit &unit, const CallExpr *call) {
  const FunctionDecl *helper = definitionCalledBy(call);
  const Macros &macros = unit.macros();
  const auto refuse = [&](const std::string &why, const std::string &cure = {}) {
    return Refusal{unit.place(call),
                   "it is passed to " + quote(call->getDirectCallee()) + ", " + why, cure};
  };
  if (!helper)
    return refuse("which has no body");
  if (macros.configurableMacroAt(call->getCallee()->getExprLoc()) ||
      macros.isConditional(helper->getLocation(), call->getBeginLoc()))
    return refuse("which other build options may replace", "define the helper outside any #if");
  const auto *body = cast<CompoundStmt>(helper->getBody());
  if (body->getLBracLoc().isMacroID() || body->getRBracLoc().isMacroID())
    return refuse("which a macro defines");
  if (macros.hasDirectives(helper->getSourceRange()))
    return refuse("whose code depends on the preprocessor", "turn its #if lines into ordinary ifs");
  const LangOptions &language = unit.ast().getLangOpts();
  if (findNode<BinaryOperator>(body, [&](const BinaryOperator *op) {
        return op->getType()->hasFloatingRepresentation() &&
               op->getFPFeaturesInEffect(language) != call->getFPFeaturesInEffect(language);
      }))
    return refuse("whose floating-point pragmas differ from those here");
  bool hasStatic = false;
  forEachVariable(body, [&](const VarDecl *variable) { hasStatic |= !isPrivate(variable); });
  if (hasStatic || helper->isVariadic() || helper->getNumParams() != call->getNumArgs() ||
      findNode<CallExpr>(
          body, [&](const CallExpr *inner) { return definitionCalledBy(inner) == helper; }))
    return refuse("which cannot be inlined");
  return std::nullopt;
}

} // namespace unspill
