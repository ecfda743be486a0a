#include "analysis/uniformity/Uniformity.h"

#include "analysis/loops/Liveness.h"
#include "analysis/memory/CallGraph.h"
#include "analysis/memory/Effects.h"
#include "analysis/memory/Pointers.h"
#include "analysis/memory/Spaces.h"
#include "analysis/memory/Uses.h"
#include "analysis/uniformity/Branches.h"
#include "analysis/values/Constants.h"

#include <llvm/ADT/BitVector.h>

using namespace clang;

namespace unspill {
namespace {

bool isPrivateOrUnknown(Space space) { return space == Space::Private || space == Space::Generic; }

bool isSharedAndVolatile(const Unit &unit, const Expr *lvalue) {
  return lvalue->getType().isVolatileQualified() && spaceOf(unit, lvalue) != Space::Private;
}

} // namespace

/// How the node varies when its operands do not. A call of a helper is left to its summary.
Dimensions Uniformity::sourceOf(const Stmt *node) const {
  if (const auto *call = dyn_cast<CallExpr>(node); call && !definitionCalledBy(call)) {
    const Builtin builtin = builtinOf(call).value_or(Builtin{});
    const auto dimension =
        builtin.isPerItem && builtin.query ? fixedValue(unit, call->getArg(0)) : std::nullopt;
    return dimension >= 0 && dimension < 3 ? 1 << *dimension
           : builtin.isPerItem             ? AllDimensions
                                           : 0;
  }
  const auto *conversion = dyn_cast<CastExpr>(node);
  const auto option = conversion ? unit.optionAt(conversion->getSubExpr()) : std::nullopt;

  const bool isOwn = isa<AsmStmt, AtomicExpr, RecoveryExpr, BlockExpr, CXXConstructExpr,
                         CXXDefaultArgExpr, CXXDefaultInitExpr, CXXThisExpr, CXXNewExpr>(node) ||
                     (option && !option->isConstant && purpose == Purpose::Proof) ||
                     (conversion && conversion->getCastKind() == CK_PointerToIntegral &&
                      holdsPrivatePointer(unit, conversion->getSubExpr()->getType()));
  return isOwn ? AllDimensions : 0;
}

/// A forward data-flow problem over one function. Its state says how each private variable varies;
/// an aggregate counts as one variable, and slot 0 stands for the callers' private memory.
class Uniformity::Solver {
public:
  Solver(Uniformity &result, const FunctionDecl &function, CFG &graph)
      : result(result), unit(result.unit), graph(graph), branches(graph),
        facts(graph.getNumBlockIDs()) {
    for (const ParmVarDecl *parameter : function.parameters())
      slots.try_emplace(parameter, slots.size() + 1);
    forEachVariable(function.getBody(), [&](const VarDecl *variable) {
      if (isPrivate(variable) ||
          (has(unit, Feature::SpacesInTypes) && mayBePrivate(unit, variable->getType())))
        slots.try_emplace(variable, slots.size() + 1);
    });
    findExposed(function.getBody(), false);
    for (Facts &block : facts) {
      block.entry.resize(slots.size() + 1);
      block.written.resize(slots.size() + 1);
    }
  }

  void solve(ArrayRef<Dimensions> parameters, Dimensions outside, Dimensions control) {
    State &start = factsOf(&graph.getEntry()).entry;
    start[0] = outside;
    llvm::copy(parameters, start.begin() + 1);
    do {
      changed = false;
      // Clang numbers blocks from the end of the function.
      for (const CFGBlock *block : llvm::reverse(graph))
        visit(block);
    } while (changed);
    for (const CFGBlock *block : graph) {
      const Dimensions varies = control | factsOf(block).control;
      for (const CFGElement &element : *block)
        if (const auto statement = element.getAs<CFGStmt>())
          result.controls[statement->getStmt()] = varies;
      if (isa_and_nonnull<BreakStmt, ContinueStmt, GotoStmt>(block->getTerminatorStmt()))
        result.controls[block->getTerminatorStmt()] = varies;
    }
    for (const auto &[single, written] : graph.synthetic_stmts())
      result.controls[written] = result.controls.lookup(single);
  }

private:
  using State = std::vector<Dimensions>;
  using Slots = SmallVector<unsigned, 4>;

  struct Taint {
    const CFGBlock *branch;
    const CFGBlock *to;
    Blocks between;
  };
  struct Facts {
    State entry;
    llvm::BitVector written;
    Dimensions control = 0;
    /// Of the branch that ends the block.
    Dimensions condition = 0;
    Blocks region;
    /// The meetings on the edges that leave the block.
    std::vector<Taint> taints;
  };

  Facts &factsOf(const CFGBlock *block) { return facts[block->getBlockID()]; }

  void raise(Dimensions &fact, Dimensions by) {
    changed |= (by & ~fact) != 0;
    fact |= by;
  }

  void findExposed(const Stmt *node, bool isSubscripted) {
    const auto *decay = dyn_cast<ImplicitCastExpr>(node);
    const auto *op = dyn_cast<UnaryOperator>(node);
    if ((decay && decay->getCastKind() == CK_ArrayToPointerDecay && !isSubscripted) ||
        (op && op->getOpcode() == UO_AddrOf))
      if (const unsigned slot = slots.lookup(rootOfPointer(cast<Expr>(node)).variable);
          !llvm::is_contained(exposed, slot))
        exposed.push_back(slot);
    for (const Stmt *child : node->children())
      if (child)
        findExposed(child, isa<ArraySubscriptExpr>(node));
  }

  Slots slotsAt(Root root, QualType object) const {
    if (!mayBePrivate(unit, object))
      return {};
    if (!root.variable)
      return exposed;
    const unsigned slot = slots.lookup(root.variable);
    return slot ? Slots{slot} : Slots{};
  }

  Dimensions read(const Slots &from) const {
    Dimensions varies = 0;
    for (const unsigned slot : from)
      varies |= state[slot];
    return varies;
  }

  void write(const Slots &to, Dimensions value, bool replaces) {
    for (const unsigned slot : to) {
      state[slot] = replaces ? value : state[slot] | value;
      changed |= !current->written.test(slot);
      current->written.set(slot);
    }
  }

  /// Parentheses and some logical operators are not in the graph.
  Dimensions valueOf(const Stmt *node) const {
    // In `a ?: b`, such a node stands for `a`.
    if (const auto *shared = dyn_cast<OpaqueValueExpr>(node);
        shared && shared->getSourceExpr() && !unit.optionAt(node))
      return valueOf(shared->getSourceExpr());
    const auto found = result.values.find(node);
    return found != result.values.end() ? found->second : operandsOf(node);
  }

  Dimensions operandsOf(const Stmt *node) const {
    Dimensions varies = 0;
    for (const Stmt *child : node->children()) {
      const auto *operand = dyn_cast_or_null<Expr>(child);
      if (operand && operand->isLValue() && !isa<ParenExpr>(node))
        varies |= result.addresses.lookup(operand->IgnoreParens());
      else if (child)
        varies |= valueOf(child);
    }
    return varies;
  }

  Slots slotsAt(const Expr *lvalue) const {
    return isPrivateOrUnknown(spaceOf(unit, lvalue))
               ? slotsAt(rootOfLValue(lvalue), lvalue->getType())
               : Slots();
  }

  /// References are not followed: what one leads to, or could, always varies.
  bool mayBeReferred(const Expr *lvalue) const {
    if (!unit.ast().getLangOpts().CPlusPlus || !isPrivateOrUnknown(spaceOf(unit, lvalue)))
      return false;
    const VarDecl *variable = rootOfLValue(lvalue).variable;
    return !variable || !isPlain(unit, variable);
  }

  Dimensions load(const Expr *lvalue) const {
    return isSharedAndVolatile(unit, lvalue) || mayBeReferred(lvalue)
               ? AllDimensions
               : result.addresses.lookup(lvalue->IgnoreParens()) | read(slotsAt(lvalue));
  }

  void store(const Expr *lvalue, Dimensions value) {
    write(slotsAt(lvalue), value, isa<DeclRefExpr>(lvalue->IgnoreParens()));
  }

  Dimensions evaluateCall(const CallExpr *call) {
    const FunctionDecl *helper = definitionCalledBy(call);
    if (callsBuiltin(call, Builtin::Reduction))
      return 0;
    const Summary summary =
        helper ? result.summaryOf(*helper) : Summary{result.sourceOf(call), !builtinOf(call)};
    Slots reached = summary.forgesPointers ? exposed : Slots(), written = reached;
    for (const Expr *argument : call->arguments()) {
      if (!holdsPrivatePointer(unit, argument->getType()))
        continue;
      const QualType pointee = argument->getType()->getPointeeType();
      const bool leadsOn = pointee.isNull() || holdsPrivatePointer(unit, pointee);
      const Slots targets = leadsOn ? exposed : slotsAt(rootOfPointer(argument), pointee);
      reached.append(targets);
      if (leadsOn || !pointee.isConstQualified() || summary.castsAwayConst)
        written.append(targets);
    }
    result.pointees[call] |= read(reached);
    // Nor is what a call reads through one.
    if (unit.ast().getLangOpts().CPlusPlus &&
        (call->isGLValue() || llvm::any_of(call->arguments(), std::mem_fn(&Expr::isGLValue)) ||
         objectOf(call) || llvm::any_of(call->arguments(), [&](const Expr *argument) {
           return holdsPrivatePointer(unit, argument->getType()) &&
                  (!argument->getType()->isPointerType() ||
                   isPrivateOrUnknown(spaceBehind(unit, argument)));
         })))
      return AllDimensions;
    const Dimensions varies = summary.sources | operandsOf(call) | read(reached);
    write(written, varies, false);
    return varies;
  }

  Dimensions evaluate(const Stmt *node) {
    if (const auto *declaration = dyn_cast<DeclStmt>(node)) {
      const auto *variable = dyn_cast<VarDecl>(*declaration->decl_begin());
      if (const unsigned slot = slots.lookup(variable))
        write({slot}, variable->hasInit() ? valueOf(variable->getInit()) : 0, true);
      return 0;
    }
    if (const auto *assembly = dyn_cast<AsmStmt>(node)) {
      for (const Expr *output : assembly->outputs())
        store(output, AllDimensions);
      write(exposed, AllDimensions, false);
    }
    if (const auto *call = dyn_cast<CallExpr>(node)) {
      if (call->isGLValue())
        raise(result.addresses[call], AllDimensions);
      return evaluateCall(call);
    }
    if (result.sourceOf(node))
      return AllDimensions;
    if (const Expr *target = storedBy(node)) {
      const auto *op = dyn_cast<BinaryOperator>(node);
      const Dimensions value =
          operandsOf(node) | (op && op->getOpcode() == BO_Assign ? 0 : load(target));
      store(target, value);
      return value;
    }
    if (const auto *conversion = dyn_cast<CastExpr>(node);
        conversion && conversion->getCastKind() == CK_LValueToRValue)
      return load(conversion->getSubExpr());
    if (const auto *expr = dyn_cast<Expr>(node); expr && expr->isLValue()) {
      const VarDecl *named = isa<DeclRefExpr>(expr) ? variableNamedBy(expr) : nullptr;
      raise(result.addresses[expr],
            named && named->getType()->isReferenceType() ? AllDimensions : operandsOf(expr));
      return load(expr);
    }
    return isa<UnaryExprOrTypeTraitExpr>(node) ? 0 : operandsOf(node);
  }

  void diverge(const CFGBlock *block, Dimensions condition) {
    if (condition && !current->condition) {
      Divergence divergence = branches.divergenceAt(block);
      current->region = std::move(divergence.region);
      for (Meeting &meeting : divergence.meetings)
        factsOf(meeting.from).taints.push_back({block, meeting.to, std::move(meeting.between)});
    }
    raise(current->condition, condition);
    for (const CFGBlock *inside : current->region)
      factsOf(inside).control |= condition;
  }

  void visit(const CFGBlock *block) {
    current = &factsOf(block);
    state = current->entry;
    for (const CFGElement &element : *block)
      if (const auto statement = element.getAs<CFGStmt>()) {
        const Dimensions value = evaluate(statement->getStmt());
        raise(result.values[statement->getStmt()], value);
      }
    if (const Stmt *condition = block->getTerminatorCondition())
      diverge(block, valueOf(condition));

    for (const CFGBlock *next : block->succs())
      if (next)
        for (auto [fact, value] : llvm::zip_equal(factsOf(next).entry, state))
          raise(fact, value);
    for (const Taint &taint : current->taints) {
      llvm::BitVector written(state.size());
      for (const CFGBlock *between : taint.between)
        written |= factsOf(between).written;
      for (const unsigned slot : written.set_bits())
        raise(factsOf(taint.to).entry[slot], factsOf(taint.branch).condition);
    }
  }

  Uniformity &result;
  const Unit &unit;
  CFG &graph;
  Branches branches;
  llvm::DenseMap<const VarDecl *, unsigned> slots;
  /// What a pointer of unknown origin may lead to.
  Slots exposed{0};
  std::vector<Facts> facts;
  Facts *current = nullptr;
  State state;
  bool changed = false;
};

Uniformity::Uniformity(const Unit &unit, const FunctionDecl &function, const GroupSize &size,
                       Purpose purpose)
    : unit(unit), purpose(purpose) {
  for (unsigned dimension = 0; size && dimension < size->size(); ++dimension)
    if ((*size)[dimension] == 1)
      possible &= ~(1 << dimension);
  add(function);
}

Uniformity::Summary Uniformity::summaryOf(const FunctionDecl &helper) {
  if (const auto [found, isNew] = summaries.try_emplace(&helper, Summary{AllDimensions, true});
      !isNew)
    return found->second;
  Summary summary;
  forEach(helper.getBody(), [&](const Stmt *node) {
    const auto *expr = dyn_cast<Expr>(node);
    summary.sources |= sourceOf(node);
    if (expr && expr->isLValue() && isSharedAndVolatile(unit, expr))
      summary.sources = AllDimensions;
    if (const auto *call = dyn_cast<CallExpr>(node)) {
      const FunctionDecl *callee = definitionCalledBy(call);
      const Summary inner = callee ? summaryOf(*callee) : Summary{0, !builtinOf(call)};
      summary.sources |= inner.sources;
      summary.castsAwayConst |= inner.castsAwayConst;
      summary.forgesPointers |= inner.forgesPointers;
    } else if (const auto *conversion = dyn_cast<CastExpr>(node)) {
      const QualType from = conversion->getSubExpr()->getType()->getPointeeType();
      const QualType to = conversion->getType()->getPointeeType();
      summary.castsAwayConst |=
          !from.isNull() && from.isConstQualified() && (to.isNull() || !to.isConstQualified());
      const CastKind kind = conversion->getCastKind();
      summary.forgesPointers |=
          kind == CK_IntegralToPointer
              ? holdsPrivatePointer(unit, conversion->getType())
              : kind == CK_BitCast && !to.isNull() && holdsPrivatePointer(unit, to);
    } else if (const auto *member = dyn_cast<MemberExpr>(node)) {
      const auto *field = dyn_cast<FieldDecl>(member->getMemberDecl());
      summary.forgesPointers |=
          field && field->getParent()->isUnion() && holdsPrivatePointer(unit, field->getType());
    }
  });
  return summaries[&helper] = summary;
}

void Uniformity::add(const FunctionDecl &function) {
  if (!known.insert(&function).second)
    return;
  const std::vector<CallSite> calls = callsTo(unit, function);
  const bool areCallersKnown =
      !calls.empty() && (purpose == Purpose::Estimate || !unit.mayHaveUnseenCallers(function));
  const Dimensions unknown = areCallersKnown || isKernel(function) ? 0 : AllDimensions;
  std::vector<Dimensions> parameters(function.getNumParams(), unknown);
  Dimensions outside = unknown;
  Dimensions control = unknown;
  for (const auto &[caller, call] : calls) {
    add(*caller);
    for (auto [parameter, argument] : llvm::zip(parameters, argumentsOf(call)))
      parameter |= variation(argument);
    outside |= pointees.lookup_or(call, AllDimensions);
    control |= controlVariation(call);
  }

  if (CFG *graph = flowGraphOf(unit, function))
    Solver(*this, function, *graph).solve(parameters, outside, control);
}

Dimensions Uniformity::variation(const Expr *expr) const {
  expr = expr->IgnoreParens();
  if (const auto found = values.find(expr); found != values.end())
    return found->second & possible;
  if (const auto *op = dyn_cast<BinaryOperator>(expr); op && op->isLogicalOp())
    return variation(op->getLHS()) | variation(op->getRHS());
  return isa<IntegerLiteral, ConstantExpr>(expr) ? 0 : possible;
}

Dimensions Uniformity::addressVariation(const Expr *lvalue) const {
  return addresses.lookup_or(lvalue->IgnoreParens(), AllDimensions) & possible;
}

Dimensions Uniformity::controlVariation(const Stmt *node) const {
  const Stmt *first = findNode(node, [&](const Stmt *inner) { return controls.contains(inner); });
  return controls.lookup_or(first, AllDimensions) & possible;
}

} // namespace unspill
