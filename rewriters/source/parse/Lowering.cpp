#include "source/parse/Lowering.h"

#include "source/parse/Calls.h"
#include "source/parse/SharedNodes.h"
#include "source/parse/Walk.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>

using namespace clang;

namespace unspill {
namespace {

bool doesNothing(const CXXConstructorDecl *constructor) {
  if (constructor->isTrivial())
    return true;
  const auto *definition = cast_or_null<CXXConstructorDecl>(constructor->getDefinition());
  return definition && definition->param_empty() && definition->hasTrivialBody() &&
         !definition->getParent()->isDynamicClass() &&
         llvm::all_of(definition->inits(), [](const CXXCtorInitializer *member) {
           const auto *inner = dyn_cast<CXXConstructExpr>(member->getInit());
           return inner && inner->getNumArgs() == 0 && doesNothing(inner->getConstructor());
         });
}

bool isStore(const Expr *expr) {
  const auto *binary = dyn_cast<BinaryOperator>(expr);
  const auto *unary = dyn_cast<UnaryOperator>(expr);
  return (binary && binary->isAssignmentOp()) ||
         (unary && unary->isPrefix() && unary->isIncrementDecrementOp());
}

/// Whether the analyses know the node, if only as one that can do anything.
bool isKnown(const Stmt *node) {
  if (const auto *branch = dyn_cast<IfStmt>(node))
    return !branch->hasInitStorage() && !branch->hasVarStorage() && !branch->isConsteval();
  if (const auto *choice = dyn_cast<SwitchStmt>(node))
    return !choice->hasInitStorage() && !choice->hasVarStorage();
  if (const auto *loop = dyn_cast<WhileStmt>(node))
    return !loop->hasVarStorage();
  if (const auto *loop = dyn_cast<ForStmt>(node))
    return !loop->getConditionVariable();
  if (const auto *statement = dyn_cast<DeclStmt>(node))
    return llvm::none_of(statement->decls(), [](const Decl *decl) {
      const auto *record = dyn_cast<CXXRecordDecl>(decl);
      return isa<DecompositionDecl>(decl) ||
             (record &&
              llvm::any_of(record->methods(), std::mem_fn(&CXXMethodDecl::isUserProvided)));
    });
  return isa<CompoundStmt, NullStmt, SwitchCase, DoStmt, CXXForRangeStmt, BreakStmt, ContinueStmt,
             ReturnStmt, GotoStmt, LabelStmt, AttributedStmt, GCCAsmStmt, IntegerLiteral,
             FloatingLiteral, CharacterLiteral, StringLiteral, CXXBoolLiteralExpr,
             CXXNullPtrLiteralExpr, GNUNullExpr, PredefinedExpr, SourceLocExpr, DeclRefExpr,
             CXXThisExpr, ConstantExpr, ParenExpr, UnaryOperator, BinaryOperator,
             ConditionalOperator, UnaryExprOrTypeTraitExpr, TypeTraitExpr, OffsetOfExpr, CastExpr,
             CallExpr, ArraySubscriptExpr, MemberExpr, ExtVectorElementExpr, InitListExpr,
             ImplicitValueInitExpr, CXXScalarValueInitExpr, CompoundLiteralExpr, CXXConstructExpr,
             CXXDefaultArgExpr, CXXDefaultInitExpr, MaterializeTemporaryExpr,
             SubstNonTypeTemplateParmExpr, CXXNewExpr, CXXDeleteExpr, AtomicExpr, StmtExpr>(node);
}

/// Whether the node runs code that will not be among its children.
bool hidesCode(const Stmt *node, ASTContext &ast) {
  if (const auto *lambda = dyn_cast<LambdaExpr>(node))
    return llvm::any_of(lambda->capture_inits(), [&](const Expr *initial) {
      return initial && initial->HasSideEffects(ast);
    });
  const auto *list = dyn_cast<InitListExpr>(node);
  const Expr *filler = list ? list->getArrayFiller() : nullptr;
  return filler && !filler->isConstantInitializer(ast, /*ForRef=*/false) &&
         !filler->isEvaluatable(ast);
}

class Lowering {
public:
  Lowering(FunctionDecl &function, const Frontend &frontend)
      : function(function), ast(function.getASTContext()), frontend(frontend) {}

  /// `isLoaded` says that the node's value is taken at once. Returns what takes its place.
  Stmt *lower(Stmt *node, bool isLoaded = false);
  /// Finds the assignments that are still lvalues.
  void settle(Stmt *node, bool isDiscarded);

  const Stmt *unknown = nullptr;

private:
  Expr *load(Expr *lvalue) const;
  Expr *lowerLambda(LambdaExpr *lambda) const;
  Expr *lowerCall(CallExpr *call, bool isLoaded) const;
  bool onlyReads(const CallExpr *call, bool isLoaded) const;

  FunctionDecl &function;
  ASTContext &ast;
  const Frontend &frontend;
};

Expr *Lowering::load(Expr *lvalue) const {
  if (!lvalue->isGLValue())
    return lvalue;
  const auto *conversion = dyn_cast<ImplicitCastExpr>(lvalue);
  if (conversion && conversion->getCastKind() == CK_NoOp)
    return load(cast<ImplicitCastExpr>(lvalue)->getSubExpr());
  if (auto *temporary = dyn_cast<MaterializeTemporaryExpr>(lvalue))
    return temporary->getSubExpr();
  const Expr *bare = lvalue->IgnoreParens();
  const auto *op = dyn_cast<BinaryOperator>(bare);
  if (!isStore(bare) && !isa<ConditionalOperator>(bare) && !(op && op->isCommaOp()))
    return ImplicitCastExpr::Create(ast, lvalue->getType().getUnqualifiedType(), CK_LValueToRValue,
                                    lvalue, nullptr, VK_PRValue, {});
  if (!isStore(lvalue))
    for (Stmt *&operand : llvm::drop_begin(lvalue->children(), !isa<ParenExpr>(lvalue)))
      operand = load(cast<Expr>(operand));
  lvalue->setValueKind(VK_PRValue);
  lvalue->setObjectKind(OK_Ordinary);
  lvalue->setType(lvalue->getType().getUnqualifiedType());
  return lvalue;
}

Expr *Lowering::lowerLambda(LambdaExpr *lambda) const {
  SmallVector<Expr *> captured;
  for (Expr *initial : lambda->capture_inits())
    // Even a variable that is only copied is given whole, since its uses inside are out of sight.
    forEach<Expr>(initial, [&](const Expr *part) {
      if (isa<DeclRefExpr, CXXThisExpr>(part))
        captured.push_back(const_cast<Expr *>(part));
    });
  const QualType callee = ast.getPointerType(ast.getFunctionNoProtoType(ast.VoidTy));
  return CallExpr::Create(
      ast,
      new (ast) OpaqueValueExpr(lambda->getBeginLoc(), callee, VK_PRValue, OK_Ordinary, lambda),
      captured, lambda->getType(), VK_PRValue, lambda->getEndLoc(), {});
}

/// Whether the call has the same result if it is given copies for its references to const.
bool Lowering::onlyReads(const CallExpr *call, bool isLoaded) const {
  const FunctionDecl *callee = call->getDirectCallee();
  const auto *method = dyn_cast_or_null<CXXMethodDecl>(callee);
  const auto mayChange = [](const ParmVarDecl *parameter) {
    const QualType target = parameter->getType()->getPointeeType();
    const CXXRecordDecl *record =
        target.isNull() ? nullptr : target->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
    return (!target.isNull() && !target.isConstQualified()) ||
           (record && record->hasDefinition() && record->hasMutableFields());
  };
  // Clang must still be able to evaluate a constant.
  return callee && !function.isConstexpr() &&
         !(callee->isConstexpr() && call->isEvaluatable(ast)) &&
         llvm::none_of(callee->parameters(), mayChange) && !mayTakeAddresses(*callee) &&
         (!method || method->isStatic() ||
          (method->isConst() && !method->getParent()->isLambda() &&
           !method->getParent()->hasMutableFields())) &&
         (call->isGLValue() ? isLoaded : !call->getType()->isPointerType());
}

Expr *Lowering::lowerCall(CallExpr *call, bool isLoaded) const {
  const auto *method = dyn_cast_or_null<CXXMethodDecl>(call->getDirectCallee());
  if (const auto *op = dyn_cast<CXXOperatorCallExpr>(call);
      op && method && op->getOperator() == OO_Equal && method->isTrivial())
    return BinaryOperator::Create(ast, call->getArg(0), load(call->getArg(1)), BO_Assign,
                                  call->getType(), VK_LValue, OK_Ordinary, op->getOperatorLoc(),
                                  {});
  if (!onlyReads(call, isLoaded))
    return call;
  const auto byValue = [&](Expr *argument) {
    const QualType type = argument->getType();
    return isPlainData(type) && !holdsArray(type) && !type->isFunctionType() ? load(argument)
                                                                             : argument;
  };
  for (Expr *&argument : MutableArrayRef(call->getArgs(), call->getNumArgs()))
    argument = byValue(argument);
  if (auto *member = dyn_cast<MemberExpr>(call->getCallee()); member && !member->isArrow())
    member->setBase(byValue(member->getBase()));
  return call;
}

Stmt *Lowering::lower(Stmt *node, bool isLoaded) {
  if (!node)
    return nullptr;
  if (Expr *standIn = isa<Expr>(node) ? frontend.standInFor(cast<Expr>(node), ast) : nullptr)
    return standIn;
  if (auto *whole = dyn_cast<ExprWithCleanups>(node))
    return lower(whole->getSubExpr(), isLoaded);
  if (hidesCode(node, ast))
    unknown = unknown ? unknown : node;
  if (auto *lambda = dyn_cast<LambdaExpr>(node))
    return lowerLambda(lambda);
  // An instantiation lacks the arm that it does not take.
  const auto *branch = dyn_cast<IfStmt>(node);
  if (!isKnown(node) || (branch && branch->isConstexpr() && function.isTemplateInstantiation()))
    unknown = unknown ? unknown : node;

  auto *conversion = dyn_cast<ImplicitCastExpr>(node);
  auto *construction = dyn_cast<CXXConstructExpr>(node);
  const bool loads = conversion ? conversion->getCastKind() == CK_LValueToRValue
                                : construction && construction->getNumArgs() == 1 &&
                                      construction->getConstructor()->isTrivial() &&
                                      !isa<CXXTemporaryObjectExpr>(construction);
  for (Stmt *&child : node->children())
    child = lower(child, loads || (isLoaded && isa<ParenExpr, ImplicitCastExpr>(node)));
  if (loads)
    return load(cast<Expr>(*node->child_begin()));
  if (auto *list = dyn_cast<InitListExpr>(node); list && list->getSyntacticForm())
    list->getSyntacticForm()->resizeInits(ast, 0);
  if (auto *call = dyn_cast<CallExpr>(node))
    return lowerCall(call, isLoaded);
  if (auto *statement = dyn_cast<DeclStmt>(node))
    for (Decl *decl : statement->decls())
      if (auto *variable = dyn_cast<VarDecl>(decl))
        if (const auto *initial = dyn_cast_or_null<CXXConstructExpr>(variable->getInit());
            initial && initial->getNumArgs() == 0 && initial->getParenOrBraceRange().isInvalid() &&
            doesNothing(initial->getConstructor()))
          variable->setInit(nullptr);
  return node;
}

void Lowering::settle(Stmt *node, bool isDiscarded) {
  auto *expr = dyn_cast<Expr>(node);
  if (expr && expr->isGLValue() && isStore(expr)) {
    if (isDiscarded)
      expr->setValueKind(VK_PRValue);
    else
      unknown = unknown ? unknown : node;
  }
  if (returnsStore(node)) {
    for (Stmt *operand : cast<ReturnStmt>(node)->getRetValue()->children())
      settle(operand, false);
    return;
  }
  const auto *op = dyn_cast<BinaryOperator>(node);
  const auto *choice = dyn_cast<ConditionalOperator>(node);
  const auto *conversion = dyn_cast<CastExpr>(node);
  for (Stmt *child : node->children())
    if (child)
      settle(child, op && op->isCommaOp() ? isDiscarded || child == op->getLHS()
                    : choice              ? isDiscarded && child != choice->getCond()
                    : conversion          ? conversion->getCastKind() == CK_ToVoid
                    : expr                ? isDiscarded && isa<ParenExpr>(node)
                                          : !isa<DeclStmt, ReturnStmt, AsmStmt>(node));
}

/// Whether the node may keep or change an operand that is an lvalue. Calls are not counted.
bool bindsOperand(const Stmt *node) {
  const auto *construction = dyn_cast<CXXConstructExpr>(node);
  if (construction ? construction->getConstructor()->isTrivial()
      : isa<Expr>(node)
          ? isa<ImplicitCastExpr, ParenExpr, MemberExpr, ArraySubscriptExpr, UnaryOperator,
                BinaryOperator, ConditionalOperator, UnaryExprOrTypeTraitExpr, FullExpr>(node)
          : !isa<AsmStmt>(node))
    return false;
  return llvm::any_of(node->children(), [](const Stmt *child) {
    return isa_and_nonnull<Expr>(child) && cast<Expr>(child)->isGLValue();
  });
}

bool mayTakeAddresses(const FunctionDecl &function, unsigned depth) {
  constexpr unsigned Deepest = 8;
  if (isInLibrary(function))
    return llvm::is_contained({"addressof", "ref", "cref", "tie"}, identifierOf(&function));
  const FunctionDecl *definition = function.getDefinition();
  if (!definition || !definition->getBody() || depth == Deepest)
    return true;
  const auto isReferred = [](const Stmt *root) {
    return findNode(root, [](const Stmt *part) {
      const VarDecl *variable =
          isa<DeclRefExpr>(part) ? variableNamedBy(cast<Expr>(part)) : nullptr;
      return isa<CXXThisExpr>(part) || (variable && variable->getType()->isReferenceType());
    });
  };
  llvm::SmallPtrSet<const Stmt *, 8> harmless;
  return findNode(definition->getBody(), [&](const Stmt *node) {
    const auto *op = dyn_cast<UnaryOperator>(node);
    const auto *conversion = dyn_cast<CastExpr>(node);
    if (const auto *subscript = dyn_cast<ArraySubscriptExpr>(node);
        subscript && !isa<CXXThisExpr>(subscript->getBase()))
      harmless.insert(subscript->getBase());
    else if (isa<MemberExpr>(node) || (op && op->getOpcode() == UO_Deref))
      harmless.insert(cast<Expr>(*node->child_begin())->IgnoreParenImpCasts());
    if (const auto *call = dyn_cast<CallExpr>(node))
      return isReferred(call) &&
             (!call->getDirectCallee() || mayTakeAddresses(*call->getDirectCallee(), depth + 1));
    const bool takes = isa<CXXThisExpr, LambdaExpr>(node) || bindsOperand(node) ||
                       (op && op->getOpcode() == UO_AddrOf) ||
                       (conversion && llvm::is_contained({CK_LValueBitCast, CK_ArrayToPointerDecay},
                                                         conversion->getCastKind()));
    return takes && !harmless.contains(node) && isReferred(node);
  });
}

} // namespace

const Stmt *lower(FunctionDecl &function, const Frontend &frontend) {
  Lowering lowering(function, frontend);
  lowering.unknown = unshareNodes(function);
  if (auto *constructor = dyn_cast<CXXConstructorDecl>(&function))
    for (CXXCtorInitializer *&member : constructor->inits())
      if (member->isMemberInitializer())
        member = new (function.getASTContext()) CXXCtorInitializer(
            function.getASTContext(), member->getMember(), member->getMemberLocation(),
            member->getLParenLoc(), cast<Expr>(lowering.lower(member->getInit())),
            member->getRParenLoc());
  lowering.lower(function.getBody());
  lowering.settle(function.getBody(), true);
  return lowering.unknown;
}

const LambdaExpr *lambdaBehind(const Expr *call) {
  const auto *value = isa_and_nonnull<CallExpr>(call)
                          ? dyn_cast<OpaqueValueExpr>(cast<CallExpr>(call)->getCallee())
                          : nullptr;
  return value ? dyn_cast_or_null<LambdaExpr>(value->getSourceExpr()) : nullptr;
}

const FunctionDecl *bodyOf(const LambdaExpr &lambda) {
  const FunctionTemplateDecl *pattern = lambda.getDependentCallOperator();
  if (!pattern)
    return lambda.getCallOperator();
  return pattern->specializations().empty() ? nullptr : *pattern->spec_begin();
}

bool returnsStore(const Stmt *node) {
  const auto *exit = dyn_cast<ReturnStmt>(node);
  const auto *store = dyn_cast_or_null<BinaryOperator>(exit ? exit->getRetValue() : nullptr);
  const auto *target = store && store->isGLValue() && store->isAssignmentOp()
                           ? dyn_cast<UnaryOperator>(store->getLHS())
                           : nullptr;
  return target && isa<CXXThisExpr>(target->getSubExpr());
}

bool isPlainData(QualType type) {
  const CXXRecordDecl *record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  if (!record)
    return true;
  return record->hasDefinition() && record->isTriviallyCopyable() &&
         (record->hasTrivialDefaultConstructor() ||
          llvm::any_of(record->ctors(), [](const CXXConstructorDecl *constructor) {
            return constructor->param_empty() && doesNothing(constructor);
          }));
}

bool mayTakeAddresses(const FunctionDecl &function) { return mayTakeAddresses(function, 0); }

} // namespace unspill
