#include "steps/expose/ResolvePointers.h"

#include "analysis/memory/Footprint.h"
#include "steps/emit/Declarators.h"
#include "steps/expose/Views.h"

#include <numeric>

using namespace clang;

namespace unspill {
namespace {

/// The pointer that an lvalue is reached through, if it is a subscript, a `*` or a `->`.
const Expr *pointerUnder(const Expr *lvalue) {
  if (const auto *subscript = dyn_cast<ArraySubscriptExpr>(lvalue))
    return subscript->getBase()->getType()->isPointerType() ? subscript->getBase() : nullptr;
  const auto *op = dyn_cast<UnaryOperator>(lvalue);
  return op && op->getOpcode() == UO_Deref ? op->getSubExpr() : nullptr;
}

bool isDirect(const Unit &unit, const DeclRefExpr *use) {
  const auto element = elementAccessOf(unit, use);
  const Access access = element ? element->access : accessOf(unit, use);
  if (!element) {
    const auto *size = dyn_cast_or_null<UnaryExprOrTypeTraitExpr>(unit.user(access.target));
    return size && size->getKind() == UETT_SizeOf;
  }
  return access.kind != Access::Address || builtinStoringThrough(unit, access.operation) ||
         borrowerOf(unit, access);
}

/// Replaces a pointer to a member of one element, which is only ever dereferenced, by that member.
/// Returns whether `access` is the initialiser of such a pointer.
bool dropMemberPointer(Edits &edits, const ElementAccess &access) {
  const Unit &unit = edits.unit;
  const auto *declaration = dyn_cast_or_null<DeclStmt>(
      access.access.operation ? unit.user(access.access.operation) : nullptr);
  const auto *pointer = declaration && declaration->isSingleDecl()
                            ? cast<VarDecl>(declaration->getSingleDecl())
                            : nullptr;
  const auto targetOf = [&](const DeclRefExpr *use) {
    const auto *op = dyn_cast<UnaryOperator>(unit.user(use));
    const bool isClear =
        localNamed(unit, edits.function, access.array->getName(), use) == access.array;
    return op && op->getOpcode() == UO_Deref && isClear ? op : nullptr;
  };
  if (!pointer || !isa<UnaryOperator>(access.access.operation) || !onlyValueOf(unit, pointer) ||
      !unit.isStatement(declaration) || !llvm::all_of(unit.uses(pointer), targetOf) ||
      !unit.ast().hasSameUnqualifiedType(pointer->getType()->getPointeeType(),
                                         access.access.target->getType()))
    return false;
  std::vector<Text> offsets;
  forEach<ArraySubscriptExpr>(access.access.target, [&](const ArraySubscriptExpr *subscript) {
    if (!unit.encloses(subscript->getBase(), access.element) &&
        !llvm::is_contained(access.indices, subscript->getIdx()))
      return;
    const std::string name = edits.freshName(pointer->getNameAsString() + "_at");
    offsets.insert(offsets.begin(),
                   "const int " + name + " = " + edits.take(subscript->getIdx()).argument() + ";");
    edits.replace(subscript->getIdx(), {name});
  });
  const Expression member = edits.take(access.access.target);
  for (const DeclRefExpr *use : unit.uses(pointer))
    edits.replace(targetOf(use), {member.text.duplicate(), member.precedence});
  edits.replaceStatement(declaration, lines(offsets));
  return true;
}

class Resolver {
public:
  Resolver(Edits &edits, ArrayGoal &goal, const VarDecl *array)
      : edits(edits), unit(edits.unit), ast(unit.ast()), goal(goal), array(array),
        aliases(unit, array) {}

  Outcome run();

private:
  void chooseUnit();
  Outcome nameAliases();
  /// Whether this round gives `pointer` an offset.
  bool isOurs(const Expr *pointer) const;
  bool isOurLValue(const Expr *lvalue) const;
  bool isElementType(QualType type) const { return ast.hasSameUnqualifiedType(type, element); }
  Expression scaleOf(QualType pointee);
  Expression offsetOf(const Expr *pointer);
  Expression offsetOfLValue(const Expr *lvalue);
  Expression offsetAfterStore(const Expr *store, bool isValueUsed);
  Expression elementAt(const Expression &number) const;
  Outcome visit(const Stmt *node, Prelude &prelude);
  Outcome visitLValue(const Expr *lvalue, Prelude &prelude);
  Outcome visitPointer(const Expr *pointer);
  void visitDeclaration(const DeclStmt *declaration, Prelude &prelude);
  Refusal escape(const Expr *pointer) const;

  Edits &edits;
  const Unit &unit;
  const ASTContext &ast;
  ArrayGoal &goal;
  const VarDecl *array;
  const Aliases aliases;
  /// Whether this round counts in rows of the array, and leaves pointers into rows for a later one.
  bool byRows = false;
  QualType element;
  std::int64_t unitBytes = 0;
  /// The variable that holds each alias's offset; "0" for one that always points at the start.
  llvm::DenseMap<const VarDecl *, std::string> offsets;
  llvm::DenseMap<const Stmt *, const Expr *> pendingViews;
  llvm::DenseSet<const Expr *> direct;
  Outcome refusal;
};

bool Resolver::isOurLValue(const Expr *lvalue) const {
  lvalue = lvalue->IgnoreParens();
  return isa<DeclRefExpr>(lvalue) ? variableNamedBy(lvalue) == array
                                  : pointerUnder(lvalue) && isOurs(pointerUnder(lvalue));
}

bool Resolver::isOurs(const Expr *pointer) const {
  if (!aliases.leadsInto(pointer) ||
      (byRows && !isElementType(pointer->getType()->getPointeeType())))
    return false;
  // A pointer to a member of an element has no offset in elements.
  pointer = pointer->IgnoreParens();
  if (const auto *cast = dyn_cast<CastExpr>(pointer))
    return cast->getCastKind() == CK_ArrayToPointerDecay ? isOurLValue(cast->getSubExpr())
                                                         : isOurs(cast->getSubExpr());
  const auto *op = dyn_cast<UnaryOperator>(pointer);
  return !op || op->getOpcode() != UO_AddrOf || isOurLValue(op->getSubExpr());
}

void Resolver::chooseUnit() {
  const QualType row = ast.getAsArrayType(array->getType())->getElementType();
  element = ast.getBaseElementType(row);
  unitBytes = bytesOf(ast, element);
  bool casts = false, isStrideGeneric = false;
  bool movesByRows = false;
  forEach<Expr>(edits.function.getBody(), [&](const Expr *expr) {
    if (!aliases.leadsInto(expr))
      return;
    const QualType pointee = expr->getType()->getPointeeType();
    const auto *cast = dyn_cast<CastExpr>(expr);
    if (cast && cast->getSubExpr()->getType()->isPointerType())
      casts |=
          !ast.hasSameUnqualifiedType(pointee, cast->getSubExpr()->getType()->getPointeeType());
    movesByRows |=
        ast.hasSameUnqualifiedType(pointee, row) && !isa<ArraySubscriptExpr>(unit.parent(expr));
    if (!pointee->isIncompleteType() &&
        ast.getTypeAlign(pointee) < ast.getTypeAlign(pointee.getCanonicalType()))
      refusal = Refusal{unit.place(expr), "this pointer may lead into the middle of an element"};
    // The distance between two of what it points to would be written as a number.
    if (const auto *written = dyn_cast<ExplicitCastExpr>(expr);
        written && !pointee->isVoidType() &&
        hasGenericPointee(unit, written->getTypeInfoAsWritten()->getTypeLoc()))
      isStrideGeneric = true;
    if (!pointee->isVoidType() && isOurs(expr))
      unitBytes = std::gcd(unitBytes, bytesOf(ast, ast.getBaseElementType(pointee)));
  });
  if (refusal)
    return;
  byRows = row->isArrayType() && movesByRows && !casts;
  if (byRows) {
    element = row;
    unitBytes = bytesOf(ast, row);
  } else if (casts && (isStrideGeneric || hasGenericElements(unit, array))) {
    refusal = Refusal{unit.place(array->getLocation()),
                      "a pointer to it is cast, and build options can change its type"};
  } else if (row->isArrayType()) {
    refusal = goal.relyOnSizes(unit, unit.declaration(array), array);
  }
}

Outcome Resolver::nameAliases() {
  for (const VarDecl *alias : aliases.pointers) {
    if (byRows && !isElementType(alias->getType()->getPointeeType()))
      continue;
    const DeclStmt *declaration = unit.declaration(alias);
    if (!declaration || !isPlain(unit, alias))
      return Refusal{unit.place(alias->getLocation()),
                     quote(alias) + " points into it, and cannot be followed",
                     "use a pointer that is a local variable, and do not take its address"};

    for (const DeclRefExpr *use : unit.uses(alias))
      if (localNamed(unit, edits.function, array->getName(), use) != array)
        return Refusal{unit.place(use),
                       quote(alias) + " points into it where its name means something else"};
    const Expr *only = onlyValueOf(unit, alias);
    const VarDecl *source = only ? variableNamedBy(only->IgnoreParenCasts()) : nullptr;
    const bool isStart = source && (source == array || offsets.lookup(source) == "0");
    offsets[alias] = isStart ? "0" : edits.freshName(alias->getNameAsString() + "_at");
  }
  return std::nullopt;
}

Expression Resolver::scaleOf(QualType pointee) { return number(bytesOf(ast, pointee) / unitBytes); }

Refusal Resolver::escape(const Expr *pointer) const {
  return {unit.place(pointer),
          "the pointer " + unit.quote(pointer) + " cannot be followed to one array",
          "give each pointer a single array, or subscript the array itself"};
}

Expression Resolver::offsetAfterStore(const Expr *store, bool isValueUsed) {
  const VarDecl *alias = variableNamedBy(storedBy(store));
  const Expression offset{offsets.lookup(alias)};
  const Expression scale = scaleOf(alias->getType()->getPointeeType());
  if (const auto *assignment = dyn_cast<BinaryOperator>(store))
    return binary(offset, assignment->getOpcode(),
                  assignment->isCompoundAssignmentOp()
                      ? times(takeInt(edits, assignment->getRHS()), scale)
                      : offsetOf(assignment->getRHS()));
  const auto *op = cast<UnaryOperator>(store);
  if (scale.text.str() == "1")
    return operationOn({Access::Update, nullptr, op}, offset, {});
  const Expression moved = binary(offset, op->isIncrementOp() ? BO_AddAssign : BO_SubAssign, scale);
  return op->isPostfix() && isValueUsed
             ? binary(moved, op->isIncrementOp() ? BO_Sub : BO_Add, scale)
             : moved;
}

Expression Resolver::offsetOf(const Expr *pointer) {
  pointer = pointer->IgnoreParens();
  const auto *cast = dyn_cast<CastExpr>(pointer);
  const auto *unary = dyn_cast<UnaryOperator>(pointer);
  const auto *op = dyn_cast<BinaryOperator>(pointer);
  if (!isOurs(pointer) || (op && op->isCommaOp()) ||
      (storedBy(pointer) && !offsets.contains(variableNamedBy(storedBy(pointer))))) {
    refusal = escape(pointer);
    return {};
  }
  if (cast)
    return cast->getCastKind() == CK_ArrayToPointerDecay ? offsetOfLValue(cast->getSubExpr())
                                                         : offsetOf(cast->getSubExpr());
  if (storedBy(pointer))
    return offsetAfterStore(pointer, true);
  if (unary)
    return offsetOfLValue(unary->getSubExpr());
  if (op) {
    const bool isLeft = op->getLHS()->getType()->isPointerType();
    const Expression base = offsetOf(isLeft ? op->getLHS() : op->getRHS());
    const Expression step = times(takeInt(edits, isLeft ? op->getRHS() : op->getLHS()),
                                  scaleOf(op->getType()->getPointeeType()));
    return op->getOpcode() == BO_Add ? plus(base, step) : binary(base, BO_Sub, step);
  }
  if (const auto *choice = dyn_cast<ConditionalOperator>(pointer))
    return conditional(edits.take(choice->getCond()), offsetOf(choice->getTrueExpr()),
                       offsetOf(choice->getFalseExpr()));
  return {offsets.lookup(variableNamedBy(pointer))};
}

Expression Resolver::offsetOfLValue(const Expr *lvalue) {
  lvalue = lvalue->IgnoreParens();
  if (isa<DeclRefExpr>(lvalue))
    return number(0);
  Expression base = offsetOf(pointerUnder(lvalue));
  const auto *subscript = dyn_cast<ArraySubscriptExpr>(lvalue);
  if (!subscript)
    return base;
  const Expression scale = scaleOf(lvalue->getType());
  const bool standsAlone =
      base.text.str() == "0" && scale.text.str() == "1" && isElementType(lvalue->getType()) &&
      !isa<UnaryOperator>(unit.user(lvalue)) && !lvalue->getType()->isArrayType();
  return standsAlone ? edits.take(subscript->getIdx())
                     : plus(base, times(takeInt(edits, subscript->getIdx()), scale));
}

Expression Resolver::elementAt(const Expression &position) const {
  const auto dimensions = dimensionsOf(ast, array->getType());
  Text text = refer(array);
  std::int64_t stride = elementCountOf(ast, array->getType());
  for (const auto &[i, size] :
       llvm::enumerate(byRows ? ArrayRef(dimensions).take_front() : dimensions)) {
    stride = byRows ? 1 : stride / size;
    const Expression index = over(position, number(stride));
    text += "[" + (i == 0 ? index : binary(index, BO_Rem, number(size))).text + "]";
  }
  return {text};
}

Outcome Resolver::visitLValue(const Expr *lvalue, Prelude &prelude) {
  const Access access = accessOf(unit, lvalue);
  const bool leadsOn = access.kind == Access::Address && access.target == lvalue &&
                       access.operation && !builtinStoringThrough(unit, access.operation) &&
                       isOurs(access.operation);
  if (direct.contains(lvalue) || leadsOn || (!byRows && lvalue->getType()->isArrayType()))
    return std::nullopt;
  if (!isElementType(lvalue->getType())) {
    pendingViews[nodeOf(access)] = lvalue;
    goal.subscriptsVectors |= has(unit, Feature::Vectors);
    return std::nullopt;
  }
  Expression position = over(offsetOfLValue(lvalue), number(bytesOf(ast, element) / unitBytes));
  if (!byRows && dimensionsOf(ast, array->getType()).size() > 1 && !isPure(unit, lvalue)) {
    // Each dimension uses the position.
    if (!isa<Expr>(prelude.statement) || !isUnconditionalIn(unit, lvalue, prelude.statement) ||
        llvm::any_of(prelude.statement->children(),
                     [&](const Stmt *side) {
                       return !unit.encloses(side, lvalue) && !isPure(unit, side);
                     }) ||
        !storedBy(prelude.statement) || findOvertaken(unit, lvalue, prelude.statement))
      return Refusal{unit.place(lvalue), "this access has a side effect in its pointer",
                     "move it to a statement of its own"};
    const std::string name = edits.freshName("at");
    prelude.code.push_back("const int " + name + " = " + position.argument() + ";");
    position = {name};
  }
  edits.replace(lvalue, elementAt(position));
  return std::nullopt;
}

/// Deals with a pointer that is not an operand of another pointer or of an access.
Outcome Resolver::visitPointer(const Expr *pointer) {
  const Stmt *parent = unit.parent(pointer);
  const auto *outer = dyn_cast<Expr>(parent);
  const auto *op = dyn_cast<BinaryOperator>(parent);
  const auto *choice = dyn_cast<ConditionalOperator>(parent);
  if (outer &&
      ((isOurs(outer) && !(op && op->isCommaOp()) && !(choice && choice->getCond() == pointer)) ||
       pointerUnder(outer) == pointer))
    return std::nullopt;
  if (const auto *member = dyn_cast<MemberExpr>(parent);
      member && isElementType(pointer->getType()->getPointeeType()) &&
      (isPure(unit, pointer) || dimensionsOf(ast, array->getType()).size() == 1)) {
    edits.replace(
        member,
        {elementAt(over(offsetOf(pointer), number(bytesOf(ast, element) / unitBytes))).text + "." +
         member->getMemberDecl()->getName()});
    return std::nullopt;
  }
  if (op && (op->isComparisonOp() || op->getOpcode() == BO_Sub)) {
    if (pointer == op->getLHS())
      return isOurs(op->getRHS()) ? Outcome() : escape(op->getRHS());
    const Expression both = binary(offsetOf(op->getLHS()), op->getOpcode(), offsetOf(pointer));
    const std::int64_t scale = bytesOf(ast, pointer->getType()->getPointeeType()) / unitBytes;
    edits.replace(op, op->isComparisonOp()
                          ? both
                          : converted(nameOf(unit, op->getType()), over(both, number(scale))));
    return std::nullopt;
  }
  if (isa<DeclStmt>(parent))
    return std::nullopt;
  const bool isDiscarded = unit.isStatement(pointer) ||
                           (op && op->isCommaOp() &&
                            (pointer == op->getLHS() || !isa<Expr, DeclStmt>(unit.parent(op)))) ||
                           (isa<ForStmt>(parent) && pointer != cast<ForStmt>(parent)->getCond());
  if (isDiscarded && storedBy(pointer) && offsets.contains(variableNamedBy(storedBy(pointer)))) {
    edits.replace(pointer, offsetAfterStore(pointer, false));
    return std::nullopt;
  }
  if (builtinStoringThrough(unit, pointer) && isElementType(pointer->getType()->getPointeeType())) {
    const auto *address = dyn_cast<UnaryOperator>(pointer->IgnoreParenImpCasts());
    const bool isPlace = address && address->getOpcode() == UO_AddrOf;
    // Each dimension uses the position.
    if (!isPlace && !isPure(unit, pointer) && dimensionsOf(ast, array->getType()).size() > 1)
      return Refusal{unit.place(pointer), "this access has a side effect in its pointer",
                     "move it to a statement of its own"};
    if (!isPlace)
      edits.replace(
          pointer,
          {"&" + elementAt(over(offsetOf(pointer), number(bytesOf(ast, element) / unitBytes))).text,
           Precedence::Unary});
    return std::nullopt;
  }
  return Refusal{unit.place(pointer), "its address is used as a value here",
                 "use its elements, not a pointer to them"};
}

void Resolver::visitDeclaration(const DeclStmt *declaration, Prelude &prelude) {
  std::vector<Text> declarators;
  bool isConstant = true;
  for (const Decl *decl : declaration->decls()) {
    const auto *alias = cast<VarDecl>(decl);
    const Expr *initial = alias->getInit();
    const bool isNull = initial && initial->IgnoreParenCasts()->isNullPointerConstant(
                                       unit.ast(), Expr::NPC_NeverValueDependent);
    isConstant &= onlyValueOf(unit, alias) != nullptr;
    // Null must differ from every pointer into the array.
    const Expression null =
        languageOf(unit).literal(llvm::APSInt::getMinValue(32, false), ast.IntTy);
    if (offsets[alias] != "0")
      declarators.push_back(
          join({offsets[alias], !initial ? Text() : (isNull ? null : offsetOf(initial)).argument()},
               " = "));
  }
  const Text code = declarators.empty()
                        ? Text()
                        : (isConstant ? "const int " : "int ") + join(declarators, ", ") + ";";
  if (unit.isStatement(declaration))
    prelude.replacement = code;
  else if (const auto range = edits.locateStatement(declaration))
    edits.replace(*range, code.empty() ? ";" : code);
}

Outcome Resolver::visit(const Stmt *node, Prelude &prelude) {
  if (const auto *declaration = dyn_cast<DeclStmt>(node)) {
    if (offsets.contains(dyn_cast<VarDecl>(*declaration->decl_begin())))
      visitDeclaration(declaration, prelude);
    return refusal;
  }
  const auto *expr = cast<Expr>(node);
  Outcome outcome;
  if (pointerUnder(expr) && isOurs(pointerUnder(expr)))
    outcome = visitLValue(expr, prelude);
  else if (isOurs(expr) && !direct.contains(expr))
    outcome = visitPointer(expr);
  if (const Expr *lvalue = pendingViews.lookup(node); lvalue && !outcome)
    outcome = (has(unit, Feature::Vectors) ? rewriteView : rewriteViewByShifts)(
        edits, prelude,
        {lvalue, accessOf(unit, lvalue), element,
         [&](const Expression &at) { return elementAt(at); },
         [&] { return offsetOfLValue(lvalue); }, unitBytes,
         [&](StringRef name) { goal.addTemporary(name); }});
  return outcome ? outcome : refusal;
}

Outcome Resolver::run() {
  const auto transfers = [&](const CallExpr *call) {
    return builtinOf(call).value_or(Builtin{}).lanes > 0 &&
           aliases.leadsInto(call->getArg(call->getNumArgs() - 1));
  };
  if (findNode<CallExpr>(edits.function.getBody(), transfers))
    return rewriteExpressions(edits, [&](const Stmt *node, Prelude &prelude) {
      const auto *call = dyn_cast<CallExpr>(node);
      return call && transfers(call) ? rewriteVectorTransfer(edits, prelude, call) : std::nullopt;
    });

  chooseUnit();
  if (refusal)
    return refusal;
  if (auto unnamed = nameAliases())
    return unnamed;
  for (const VarDecl *alias : llvm::make_filter_range(
           aliases.pointers, [&](const VarDecl *v) { return offsets.contains(v); }))
    if (const DeclStmt *declaration = unit.declaration(alias);
        !llvm::all_of(declaration->decls(),
                      [&](const Decl *decl) { return offsets.contains(dyn_cast<VarDecl>(decl)); }))
      return separateDeclarators(edits, declaration);
  for (const DeclRefExpr *use : unit.uses(array))
    if (const auto access = elementAccessOf(unit, use); access && isDirect(unit, use))
      for (const Stmt *node = use; node != unit.parent(access->element); node = unit.parent(node))
        direct.insert(cast<Expr>(node));
  return rewriteExpressions(
      edits, [&](const Stmt *node, Prelude &prelude) { return visit(node, prelude); });
}

} // namespace

Outcome resolvePointers(Edits &edits, ArrayGoal &goal, const VarDecl *array) {
  const Unit &unit = edits.unit;
  const auto uses = unit.uses(array);
  const auto *indirect =
      llvm::find_if(uses, [&](const DeclRefExpr *use) { return !isDirect(unit, use); });
  if (indirect == uses.end())
    return std::nullopt;
  for (const DeclRefExpr *use : uses)
    if (const auto access = elementAccessOf(unit, use);
        access && !isDirect(unit, use) && access->access.target != access->element)
      return dropMemberPointer(edits, *access)
                 ? Outcome()
                 : Refusal{unit.place(use), "the address of a part of an element is taken",
                           "copy the element to a variable, and take the address there"};
  if (auto refusal = Resolver(edits, goal, array).run())
    return refusal;
  if (edits.empty() && edits.callsInTheWay().empty())
    return Refusal{unit.place(*indirect),
                   "it is used in a way that cannot be turned into a subscript"};
  return std::nullopt;
}

} // namespace unspill
