#include "steps/expose/SplitStructs.h"

#include "analysis/memory/CallGraph.h"
#include "analysis/memory/Footprint.h"
#include "source/parse/Lowering.h"
#include "source/text/Style.h"
#include "steps/emit/Declarators.h"
#include "steps/emit/Initializers.h"
#include "steps/emit/Sequence.h"
#include "steps/expose/InlineBody.h"
#include "steps/expose/TemplateArguments.h"

#include <llvm/ADT/MapVector.h>

using namespace clang;

namespace unspill {
namespace {

/// Replaces a pointer that only ever holds the address of the whole variable.
Outcome dropPointer(Edits &edits, const VarDecl *variable, const VarDecl *pointer) {
  const Unit &unit = edits.unit;
  const DeclStmt *declaration = unit.declaration(pointer);
  if (!declaration->isSingleDecl())
    return separateDeclarators(edits, declaration);
  for (const DeclRefExpr *use : unit.uses(pointer)) {
    if (localNamed(unit, edits.function, variable->getName(), use) != variable)
      return Refusal{unit.place(use),
                     quote(pointer) + " points to it where its name means something else"};
    const auto *member = dyn_cast<MemberExpr>(unit.user(use));
    const auto *target = dyn_cast<UnaryOperator>(unit.user(use));
    if (member)
      edits.replace(member, {refer(variable) + "." + member->getMemberDecl()->getNameAsString()});
    else if (target && target->getOpcode() == UO_Deref)
      edits.replace(target, {refer(variable)});
    else
      edits.replace(use, {"&" + refer(variable), Precedence::Unary});
  }
  edits.removeStatement(declaration);
  return std::nullopt;
}

/// Whether an lvalue stays the same object while its members are copied one by one.
bool staysPut(const Unit &unit, const Expr *lvalue) {
  const VarDecl *holder = variableHolding(lvalue);
  unsigned mentions = 0;
  forEach<DeclRefExpr>(lvalue,
                       [&](const DeclRefExpr *use) { mentions += use->getDecl() == holder; });
  return lvalue->isGLValue() && isPure(unit, lvalue) && !readsMemory(unit, lvalue) &&
         mentions <= 1 && !lvalue->getType().isVolatileQualified();
}

/// Stands in the text for as long as the constructor is inlined and the object is still whole.
Text unsetValue(const Text &type) { return "*(" + type + " *)nullptr"; }

bool isUnset(const VarDecl *variable) {
  const auto *op = dyn_cast_or_null<UnaryOperator>(
      variable->getInit() ? variable->getInit()->IgnoreImpCasts() : nullptr);
  return op && op->getOpcode() == UO_Deref &&
         isa<CXXNullPtrLiteralExpr>(op->getSubExpr()->IgnoreParenCasts());
}

Outcome openConstructor(Edits &edits, const VarDecl *variable) {
  const Unit &unit = edits.unit;
  const Text type = elementTypeOf(unit, variable);
  if (type.empty() || !variable->getType()->getAsCXXRecordDecl()->isTriviallyCopyable())
    return Refusal{unit.place(variable->getLocation()),
                   "its class has no name, or has a destructor or a way of its own to be copied"};
  Text code;
  if (auto refusal = inlineConstructor(edits, variable, code))
    return refusal;
  edits.replaceStatement(
      unit.declaration(variable),
      lines({type + " " + nameToRedeclare(unit, variable) + " = " + unsetValue(type) + ";", code}));
  return std::nullopt;
}

/// Whether the member's address is cast to a larger type, or a single member's is moved on.
bool reachesPast(const Unit &unit, const MemberExpr *member) {
  const std::int64_t bytes = bytesOf(unit.ast(), member->getType());
  for (const Stmt *node = unit.parent(member); isa_and_nonnull<Expr>(node);
       node = unit.parent(node)) {
    const auto *conversion = dyn_cast<CastExpr>(node);
    const auto *op = dyn_cast<UnaryOperator>(node);
    const QualType type = cast<Expr>(node)->getType();
    if (conversion && conversion->getCastKind() != CK_LValueToRValue) {
      const QualType target = conversion->isGLValue() ? type : type->getPointeeType();
      if (!target.isNull() && !target->isIncompleteType() && bytesOf(unit.ast(), target) > bytes)
        return true;
    } else if (!isa<ParenExpr>(node) && !(op && op->getOpcode() == UO_AddrOf)) {
      const auto *sum = dyn_cast<BinaryOperator>(node);
      return !member->getType()->isArrayType() && !member->getType()->isVectorType() &&
             (isa<ArraySubscriptExpr>(node) || (sum && sum->isAdditiveOp()));
    }
  }
  return false;
}

/// Whether the function, or one that it calls, makes a pointer to `record` from another pointer.
bool isCastTo(const FunctionDecl &function, const RecordDecl *record) {
  return llvm::any_of(functionsReachedBy(function), [&](const FunctionDecl *user) {
    return findNode<CastExpr>(user->getBody(), [&](const CastExpr *conversion) {
      const auto targetOf = [](const Expr *pointer) {
        return pointer->getType()->isPointerType()
                   ? pointer->getType()->getPointeeType()->getAsRecordDecl()
                   : nullptr;
      };
      return targetOf(conversion) == record && targetOf(conversion->getSubExpr()) != record &&
             !isa<CXXNullPtrLiteralExpr>(conversion->IgnoreParenCasts()) &&
             conversion->getCastKind() != CK_ArrayToPointerDecay &&
             conversion->getCastKind() != CK_NullToPointer;
    });
  });
}

class Splitter {
public:
  Splitter(Edits &edits, ArrayGoal &goal, const VarDecl *variable)
      : edits(edits), unit(edits.unit), goal(goal), variable(variable),
        record(variable->getType()->getAsRecordDecl()), templateArguments(edits) {}

  Outcome run();

private:
  Outcome nameMembers();
  Expression member(const FieldDecl *field) const;
  std::vector<Expression> sizesOf(const FieldDecl *field) const;
  Text copy(const Expr *other, const Text &otherText, bool isInward);
  Outcome declare(Prelude &prelude);
  Outcome visit(const Stmt *node, Prelude &prelude);
  Outcome visitUse(const DeclRefExpr *use, Prelude &prelude);

  Edits &edits;
  const Unit &unit;
  ArrayGoal &goal;
  const VarDecl *variable;
  const RecordDecl *record;
  TemplateArguments templateArguments;
  /// The members that get a variable: all of a struct's, and the one of a union that holds its
  /// bytes.
  llvm::MapVector<const FieldDecl *, std::string> names;
  /// Whole copies, by their statement: the other side, and whether the variable is the target.
  llvm::DenseMap<const Stmt *, std::pair<const Expr *, bool>> copies;
};

Outcome Splitter::nameMembers() {
  const ASTContext &ast = unit.ast();
  const auto refuse = [&](const std::string &reason) {
    return Refusal{unit.place(record->getLocation()), reason};
  };

  const auto *object = dyn_cast<CXXRecordDecl>(record);
  if (object &&
      (object->getNumBases() > 0 || object->isDynamicClass() || !object->isTriviallyCopyable()))
    return refuse(
        "its class has a base, a virtual method, a destructor or a way of its own to be copied");
  if (auto refusal = templateArguments.addClassOf(variable))
    return refusal;
  const FieldDecl *storage = nullptr;
  for (const FieldDecl *field : record->fields()) {
    if (!field->getIdentifier() || field->isBitField() || field->getType().isVolatileQualified() ||
        (!field->getType()->isPointerType() && elementTypeOf(unit, field).empty()) ||
        !isPlainData(field->getType()))
      return refuse("the type of one of its members has no name");
    if (!record->isUnion()) {
      names[field] = edits.freshName(variable->getNameAsString() + "_" + field->getNameAsString());
      continue;
    }
    const QualType element = ast.getBaseElementType(field->getType());
    if (element->isRecordType() || element->isPointerType() ||
        dimensionsOf(ast, field->getType()).size() > 1 || hasGenericType(unit, field) ||
        goal.relyOnSizes(unit, unit.declaration(variable), field))
      return refuse("the union's member " + quote(field) + " cannot be viewed as plain numbers");
    const bool fills = field->getType()->isArrayType() &&
                       bytesOf(ast, field->getType()) == bytesOf(ast, variable->getType());
    if (fills && (!storage ||
                  bytesOf(ast, element) > bytesOf(ast, ast.getBaseElementType(storage->getType()))))
      storage = field;
  }
  if (record->isUnion() && !storage)
    return refuse("no array of the union covers all of it");
  if (storage)
    names[storage] =
        edits.freshName(variable->getNameAsString() + "_" + storage->getNameAsString());
  return std::nullopt;
}

std::vector<Expression> Splitter::sizesOf(const FieldDecl *field) const {
  std::vector<Expression> sizes = unspill::sizesOf(unit, field);
  for (Expression &size : sizes)
    size.text = templateArguments.appliedTo(size.text);
  return sizes;
}

Expression Splitter::member(const FieldDecl *field) const {
  if (const auto *const found = names.find(field); found != names.end())
    return {found->second};
  const Expression view = converted(elementTypeOf(unit, field) + " *", {names.front().second});
  return field->getType()->isArrayType() ? view : Expression{"*" + view.text, Precedence::Unary};
}

Text Splitter::copy(const Expr *other, const Text &otherText, bool isInward) {
  if (const VarDecl *named = other ? variableNamedBy(other) : nullptr;
      named && !isa<ParmVarDecl>(named))
    goal.add(unit, named);
  std::vector<Text> statements;
  for (const auto &[field, name] : names) {
    Text subscripts;
    const std::vector<Expression> sizes = sizesOf(field);
    std::vector<Expression> counters;
    for (size_t i = 0; i < sizes.size(); ++i) {
      counters.push_back({edits.freshName("element")});
      subscripts += "[" + counters.back().text + "]";
    }
    const Text ours = name + subscripts;
    const Text theirs = otherText + "." + field->getName() + subscripts;
    statements.push_back(overEveryElement(
        unit, counters, sizes, (isInward ? ours + " = " + theirs : theirs + " = " + ours) + ";"));
  }
  return lines(statements);
}

Outcome Splitter::declare(Prelude &prelude) {
  const Expr *initial = isUnset(variable) ? nullptr : variable->getInit();
  const auto *list = dyn_cast_or_null<InitListExpr>(initial);
  const Expr *source = initial && !list ? initial->IgnoreParenImpCasts() : nullptr;
  const bool isZero =
      list && llvm::all_of(list->inits(), [&](const Expr *part) {
        return !findNode<Expr>(part, [&](const Expr *leaf) {
          return !isa<InitListExpr, ImplicitValueInitExpr, ImplicitCastExpr>(leaf) &&
                 fixedValue(unit, leaf) != 0;
        });
      });
  if (findNode<DesignatedInitUpdateExpr>(initial) ||
      (source && (!source->isGLValue() || !isPure(unit, source))) ||
      (list && record->isUnion() && !isZero &&
       list->getInitializedFieldInUnion() != names.front().first))
    return Refusal{unit.place(initial), "this initialiser cannot be taken apart",
                   "set the members one by one"};
  const auto declaration = takeApart(edits, unit.declaration(variable));
  std::vector<Text> statements;
  // Other variables or later code may need the type that it defines.
  if (declaration && declaration->definesType && record->getIdentifier())
    statements.push_back(edits.take(declaration->specifiers) + ";");
  for (const auto &[field, name] : names) {
    Text declarator = Text::standingFor(name, originOf(unit, variable));
    for (const Expression &size : sizesOf(field))
      declarator += "[" + size.text + "]";
    const bool isPointer = field->getType()->isPointerType();
    const Text type = templateArguments.appliedTo(
        isPointer && unit.namesTemplateParameter(field->getSourceRange())
            ? unit.spellingOf(
                  {field->getBeginLoc(), field->getTypeSourceInfo()->getTypeLoc().getEndLoc()})
        : isPointer ? spell(unit, field->getType())
                    : elementTypeOf(unit, field));
    const unsigned index = record->isUnion() ? 0 : field->getFieldIndex();
    const Text value =
        !list    ? Text()
        : isZero ? zeroInitializer(unit, field->getType())
        : isa<CXXDefaultInitExpr>(list->getInit(index))
            ? templateArguments.appliedTo(takeInitializer(edits, list->getInit(index)))
            : takeInitializer(edits, list->getInit(index));
    statements.push_back(type + " " + join({declarator, value}, " = ") + ";");
    if (holdsArray(field->getType()))
      goal.add(originOf(unit, variable), name);
  }
  if (source)
    statements.push_back(copy(source, edits.take(source).as(Precedence::Primary), true));
  prelude.replacement = lines(statements);
  return std::nullopt;
}

Outcome Splitter::visitUse(const DeclRefExpr *use, Prelude &prelude) {
  const Stmt *user = unit.user(use);
  if (const auto *access = dyn_cast<MemberExpr>(user); access && isOwnMember(access)) {
    // A pointer to the first member may be turned into one to the whole.
    if (cast<FieldDecl>(access->getMemberDecl())->getFieldIndex() == 0 && !record->isUnion() &&
        accessOf(unit, access).kind == Access::Address && isCastTo(edits.function, record))
      return Refusal{unit.place(access),
                     "a pointer to this member may be cast to one to all of " + quote(variable)};
    if (!record->isUnion() && reachesPast(unit, access))
      return Refusal{unit.place(access), "this also reaches the members that follow"};
    edits.replace(access, member(cast<FieldDecl>(access->getMemberDecl())));
    return std::nullopt;
  }
  if (const auto *size = dyn_cast<UnaryExprOrTypeTraitExpr>(user);
      size && size->getKind() == UETT_SizeOf && !elementTypeOf(unit, variable).empty()) {
    edits.replace(size, {"sizeof(" + elementTypeOf(unit, variable) + ")"});
    return std::nullopt;
  }
  const auto *assignment = dyn_cast<BinaryOperator>(user);
  if (assignment && assignment == prelude.statement && assignment->getOpcode() == BO_Assign) {
    const bool isInward = assignment->getLHS()->IgnoreParens() == use;
    const Expr *other =
        (isInward ? assignment->getRHS() : assignment->getLHS())->IgnoreParenImpCasts();
    if (staysPut(unit, other) && !findUse(other, variable)) {
      copies[assignment] = {other, isInward};
      return std::nullopt;
    }
  }
  if (const auto *declaration = dyn_cast<DeclStmt>(user);
      declaration == prelude.statement && declaration->isSingleDecl()) {
    const auto *target = cast<VarDecl>(declaration->getSingleDecl());
    if (const Text type = elementTypeOf(unit, target); !type.empty()) {
      const Text name = nameToRedeclare(unit, target);
      goal.add(unit, target);
      prelude.replacement = lines({type + " " + name + ";", copy(nullptr, name, false)});
      return std::nullopt;
    }
  }
  return Refusal{unit.place(use), quote(variable) + " is used as a whole here",
                 "use its members, or copy it in a statement of its own"};
}

Outcome Splitter::visit(const Stmt *node, Prelude &prelude) {
  if (node == unit.declaration(variable))
    return declare(prelude);
  if (const auto found = copies.find(node); found != copies.end()) {
    const auto [other, isInward] = found->second;
    prelude.replacement = copy(other, edits.take(other).as(Precedence::Primary), isInward);
  }
  const auto *use = dyn_cast<DeclRefExpr>(node);
  return use && use->getDecl() == variable ? visitUse(use, prelude) : std::nullopt;
}

Outcome Splitter::run() {
  if (auto refusal = nameMembers())
    return refusal;
  return rewriteExpressions(
      edits, [&](const Stmt *node, Prelude &prelude) { return visit(node, prelude); });
}

} // namespace

Outcome splitStruct(Edits &edits, ArrayGoal &goal, const VarDecl *variable) {
  const Unit &unit = edits.unit;
  for (const VarDecl *pointer : Aliases(unit, variable).pointers) {
    const Expr *only = onlyValueOf(unit, pointer);
    const auto *address = only ? dyn_cast<UnaryOperator>(only->IgnoreParenImpCasts()) : nullptr;
    if (address && variableNamedBy(address->getSubExpr()) == variable &&
        unit.ast().hasSameUnqualifiedType(pointer->getType()->getPointeeType(),
                                          variable->getType()))
      return dropPointer(edits, variable, pointer);
  }
  const DeclStmt *declaration = unit.declaration(variable);
  if (llvm::count_if(declaration->decls(), llvm::IsaPred<VarDecl>) > 1 ||
      !unit.isStatement(declaration))
    return separateDeclarators(edits, declaration);
  if (const auto *construction = dyn_cast_or_null<CXXConstructExpr>(variable->getInit());
      construction && !isa<CXXTemporaryObjectExpr>(construction))
    return openConstructor(edits, variable);
  return Splitter(edits, goal, variable).run();
}

} // namespace unspill
