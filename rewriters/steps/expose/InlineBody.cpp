#include "steps/expose/InlineBody.h"

#include "analysis/memory/Effects.h"
#include "analysis/values/Constants.h"
#include "source/edit/Copy.h"
#include "source/parse/Lowering.h"
#include "source/text/Style.h"
#include "steps/emit/Declarators.h"
#include "steps/emit/Initializers.h"
#include "steps/expose/Transplant.h"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/StmtCXX.h>

using namespace clang;

namespace unspill {
namespace {

/// Sets the members of `object` as its constructor does before its body. `textOf` gives the text of
/// a value that is written there.
Outcome initialize(Edits &edits, const VarDecl *object, const TemplateArguments &templateArguments,
                   std::vector<Text> &statements, llvm::function_ref<Text(const Expr *)> textOf) {
  const Unit &unit = edits.unit;
  const auto *constructor = cast<CXXConstructorDecl>(
      cast<CXXConstructExpr>(object->getInit())->getConstructor()->getDefinition());
  for (const CXXCtorInitializer *member : constructor->inits()) {
    const auto *inClass = dyn_cast<CXXDefaultInitExpr>(member->getInit());
    const Expr *value = inClass ? inClass->getExpr() : member->getInit();
    const auto *list = dyn_cast<InitListExpr>(value);
    const auto *construction = dyn_cast<CXXConstructExpr>(value);
    const FieldDecl *field = member->getMember();
    if (field && construction && construction->getNumArgs() == 0 && !member->isWritten() &&
        !inClass && isPlainData(field->getType()))
      continue;
    const bool isZero = isa<ImplicitValueInitExpr, CXXScalarValueInitExpr>(value) ||
                        (list && llvm::all_of(list->inits(), [&](const Expr *part) {
                           return isa<ImplicitValueInitExpr>(part) || fixedValue(unit, part) == 0;
                         }));
    if (!field || construction || !isPlainData(field->getType()) ||
        (field->getType()->isArrayType() && !isZero))
      return Refusal{unit.place(member->getSourceLocation()),
                     "this initialiser cannot be taken apart",
                     "set the member in the constructor's body"};
    std::vector<Expression> sizes = sizesOf(unit, field), counters;
    Text target = refer(object) + "." + field->getName();
    for (Expression &size : sizes) {
      size.text = templateArguments.appliedTo(size.text);
      target += "[" + counters.emplace_back(edits.freshName("element")).text + "]";
    }
    const Text text =
        isZero ? zeroInitializer(unit, unit.ast().getBaseElementType(field->getType()))
        : inClass
            ? templateArguments.appliedTo(unit.spellingOf(value->getSourceRange())).meaning(Vouched)
            : textOf(value);
    if (inClass && findNode<Expr>(value, llvm::IsaPred<DeclRefExpr, CXXThisExpr>))
      return Refusal{unit.place(value), "this initialiser cannot be taken apart",
                     "set the member in the constructor"};
    statements.push_back(overEveryElement(unit, counters, sizes, target + " = " + text + ";"));
  }
  return std::nullopt;
}

class Inliner {
public:
  /// `call` is a call or a construction.
  Inliner(Edits &edits, const Expr *call, const FunctionDecl &helper,
          ArrayRef<const Expr *> arguments, const std::string &result)
      : edits(edits), unit(edits.unit), call(call), helper(helper), arguments(arguments),
        body(cast<CompoundStmt>(helper.getBody())), result(result),
        copy(unit, helper, unit.text().origin(unit.offset(call->getBeginLoc()))),
        buffer(copy.file()), templateArguments(edits) {}

  /// Adapts the helper's text to its object and its template's arguments.
  Outcome prepareCall();
  Outcome prepareConstruction(const VarDecl *object);
  Outcome run(Text &code);
  std::optional<Expression> asExpression();
  Text typeOfResult() const;

private:
  Outcome bind(const ParmVarDecl *parameter, const Expr *argument, std::vector<Text> &bindings);
  Outcome rename(const NamedDecl *decl, const Text &name);
  Outcome lowerReturns(std::string &label, bool &breaks);
  Outcome initializeMembers(std::vector<Text> &statements);
  bool collides(const NamedDecl *decl) const {
    return localNamed(unit, edits.function, decl->getName(), call) || decl->getName() == result;
  }

  Edits &edits;
  const Unit &unit;

  const Expr *call;
  const FunctionDecl &helper;
  ArrayRef<const Expr *> arguments;
  const CompoundStmt *body;
  const std::string result;
  Copy copy;
  StringRef buffer;
  TemplateArguments templateArguments;
  /// What must come before the parameters, and what a constructor does after them.
  std::vector<Text> prologue;
  const VarDecl *constructed = nullptr;
};

Outcome Inliner::rename(const NamedDecl *decl, const Text &name) {

  SmallVector<SourceLocation> places{decl->getLocation()};
  const auto visit = [&](const Stmt *node) {
    if (const auto *use = dyn_cast<DeclRefExpr>(node); use && use->getDecl() == decl)
      places.push_back(use->getLocation());
    else if (const auto *jump = dyn_cast<GotoStmt>(node); jump && jump->getLabel() == decl)
      places.push_back(jump->getLabelLoc());
  };
  forEach(body, visit);
  if (const auto *constructor = dyn_cast<CXXConstructorDecl>(&helper))
    for (const CXXCtorInitializer *member : constructor->inits())
      forEach(member->getInit(), visit);
  for (const SourceLocation place : places) {
    const auto range = copy.tokenAt(place);
    if (!range && decl->getName() == name.str())
      continue;
    if (!range)
      return Refusal{unit.place(place),
                     "a macro names " + quote(decl) + " of " + quote(&helper) +
                         ", which would have to be renamed",
                     "give it a name that the caller does not use"};
    const bool isWord =
        llvm::all_of(name.str(), [](char c) { return isAsciiIdentifierContinue(c); });
    copy.replace(
        *range,
        isWord ? Text::standingFor(name.str(), copy.text(*range).origin(0)).meaning(name.mark(0))
               : name);
  }
  return std::nullopt;
}

Outcome Inliner::bind(const ParmVarDecl *parameter, const Expr *argument,
                      std::vector<Text> &bindings) {
  const VarDecl *passed = variableNamedBy(argument);
  const QualType type = parameter->getType();
  if (!parameter->getIdentifier())
    return isPure(unit, argument)
               ? Outcome()
               : Refusal{unit.place(argument), "this argument has effects and no name"};
  if (!isPlainData(type))
    return Refusal{unit.place(argument), "this argument is copied by a constructor"};
  if (type->isReferenceType() && passed && argument->isGLValue() &&
      passed->isLocalVarDeclOrParm() &&
      unit.ast().hasSameUnqualifiedType(passed->getType().getNonReferenceType(),
                                        type.getNonReferenceType()))
    return rename(parameter, refer(passed));
  const bool keepsValue =
      !constructed && isPlain(unit, parameter) && writesIn(unit, parameter, body).empty();
  const bool isSame =
      passed && unit.ast().hasSameUnqualifiedType(passed->getType(), type) &&
      !type->isRecordType() && !hasGenericType(unit, parameter) && !hasGenericType(unit, passed) &&
      // A macro of the helper that names the parameter would come to mean the argument unannounced.
      llvm::all_of(unit.uses(parameter),
                   [&](const DeclRefExpr *use) { return copy.tokenAt(use->getLocation()); });
  if (keepsValue && isSame && (isPlain(unit, passed) || languageOf(unit).isHandle(type)) &&
      writesIn(unit, passed, call).empty() &&
      (isPrivate(passed) || !findNode<DeclStmt>(body, [&](const DeclStmt *statement) {
         return llvm::any_of(statement->decls(), [&](const Decl *decl) {
           return isa<VarDecl>(decl) && cast<VarDecl>(decl)->getName() == passed->getName();
         });
       })))
    return rename(parameter, refer(passed));
  if (!constructed && unit.uses(parameter).empty() && isPure(unit, argument))
    return std::nullopt;

  // Arguments see the caller's names, file-scope ones too.
  const bool isNeeded = collides(parameter) ||
                        (constructed && constructed->getName() == parameter->getName()) ||
                        findNode<DeclRefExpr>(call, [&](const DeclRefExpr *use) {
                          return use->getDecl()->getDeclName() == parameter->getDeclName();
                        });
  const Text name = isNeeded ? edits.freshName(parameter->getName()) : refer(parameter);
  if (auto refusal = rename(parameter, name))
    return refusal;
  Text declared;
  const auto written = copy.tokenAt(parameter->getLocation());
  if (!written || !unit.isWritten(parameter->getLocation()))
    return Refusal{unit.place(parameter->getLocation()),
                   "a macro declares the parameters of " + quote(&helper)};
  const TypeLoc declarator = parameter->getTypeSourceInfo()->getTypeLoc();
  const Range whole = parameter->hasDefaultArg()
                          ? Range{unit.offset(parameter->getBeginLoc()),
                                  std::max(written->end, unit.extent(declarator.getEndLoc()).end)}
                          : unit.extent(parameter->getSourceRange());
  const auto array = parameter->getTypeSourceInfo()->getTypeLoc().getAsAdjusted<ArrayTypeLoc>();
  if (!parameter->getOriginalType()->isArrayType()) {
    declared = copy.text(whole);
  } else if (array) {
    const Text rest = copy.text({unit.extent(array.getRBracketLoc()).end, whole.end});
    declared = copy.text({whole.begin, written->begin}) +
               (rest.empty() ? "*" + name : "(*" + name + ")") + rest;
  } else if (const Text element = elementTypeOf(unit, parameter);
             !element.empty() && !type->getPointeeType()->isArrayType()) {
    declared = (type->getPointeeType().isConstQualified() ? "const " : "") + element + " *" + name;
  } else {
    return Refusal{unit.place(parameter->getLocation()),
                   "the type of " + quote(parameter) + " cannot be spelled"};
  }
  const auto *omitted = dyn_cast<CXXDefaultArgExpr>(argument);
  bindings.push_back(
      declared + " = " +
      (omitted ? templateArguments.appliedTo(unit.spellingOf(omitted->getExpr()->getSourceRange()))
               : edits.take(argument).argument()) +
      ";");
  return std::nullopt;
}

Outcome Inliner::lowerReturns(std::string &label, bool &breaks) {
  SmallVector<const ReturnStmt *> returns;
  forEach<ReturnStmt>(body, [&](const ReturnStmt *exit) { returns.push_back(exit); });
  const auto isLast = [&](const Stmt *node) {
    for (const Stmt *parent; (parent = unit.parent(node)); node = parent)
      if (const auto *block = dyn_cast<CompoundStmt>(parent);
          block ? block->body_back() != node : !isa<IfStmt>(parent))
        return false;
    return true;
  };
  const auto isNested = [&](const Stmt *node) {
    while (node && !isLoop(node) && !isa<SwitchStmt, CXXForRangeStmt>(node))
      node = unit.parent(node);
    return node != nullptr;
  };
  if (llvm::any_of(returns, isNested))
    label = edits.freshName(stemOf(helper) + "_done");
  for (const ReturnStmt *exit : returns) {
    const std::optional<Range> semicolon = copy.semicolonOf(exit);
    if (!unit.isWritten(exit->getReturnLoc()) || !semicolon)
      return Refusal{unit.place(exit), "a macro returns from " + quote(&helper)};
    const Range keyword = *copy.tokenAt(exit->getReturnLoc());
    const Range end = *semicolon;
    const Expr *value = exit->getRetValue();
    std::vector<Text> statements;
    if (value && (!result.empty() || !isPure(unit, value))) {
      const Expression returned{
          dedent(trim(copy.text({keyword.end, end.begin})), indentationAt(buffer, keyword.begin)),
          precedenceOf(value)};
      const Text given =
          call->isGLValue() ? "&" + returned.as(Precedence::Unary) : returned.argument();
      statements.push_back((result.empty() ? returned.text : result + " = " + given) + ";");
    }
    if (!isLast(exit)) {
      statements.emplace_back(label.empty() ? "break;" : "goto " + label + ";");
      breaks |= label.empty();
    }
    Text code = lines(statements);
    Range whole{keyword.begin, end.end};
    const Stmt *parent = unit.parent(exit);
    if (statements.size() != 1 && isa<IfStmt>(parent)) {
      const StringRef before = buffer.take_front(whole.begin).rtrim();
      const bool followsHeader = !before.substr(before.rfind('\n') + 1).contains("//");
      whole.begin = followsHeader ? before.size() : whole.begin;
      code = followsHeader ? unit.style().bracesAfterHeader(code) : unit.style().block({}, code);
    } else if (statements.size() != 1 && !isa<CompoundStmt>(parent)) {
      code = unit.style().block({}, code);
    }
    copy.replace(whole, indent(code, indentationAt(buffer, whole.begin)));
  }
  return std::nullopt;
}

Outcome Inliner::prepareCall() {
  const auto *made = cast<CallExpr>(call);
  if (!unit.ast().getLangOpts().CPlusPlus)
    return std::nullopt;
  const bool isLambda = isLambdaCallOperator(&helper);
  if (auto refusal = isLambda ? checkCaptures(edits, made) : templateArguments.addCalleeOf(made))
    return refusal;
  templateArguments.applyTo(copy);
  Text object;
  if (const Expr *given = isLambda ? nullptr : objectOf(made)) {
    const bool isPointer = given->getType()->isPointerType();
    const auto *self = dyn_cast<CXXThisExpr>(given->IgnoreImpCasts());
    const Expression written =
        self && self->isImplicit() ? Expression{Text("this").meaning(Vouched)} : edits.take(given);
    const Expression whole =
        isPointer ? Expression{"*" + written.as(Precedence::Unary), Precedence::Unary} : written;
    // Only names lead to it, so it is the same object throughout.
    const bool isSteady = !isPointer && !findNode<Expr>(given, [](const Expr *part) {
      return !isa<DeclRefExpr, ImplicitCastExpr, ParenExpr>(part) &&
             !(isa<MemberExpr>(part) && !cast<MemberExpr>(part)->isArrow());
    });
    object = isSteady ? whole.as(Precedence::Primary) : edits.freshName("self");
    if (!isSteady)
      prologue.push_back("auto &&" + object + " = " + whole.argument() + ";");
  }
  return transplant(edits, helper, object, copy);
}

Outcome Inliner::prepareConstruction(const VarDecl *object) {
  constructed = object;
  if (auto refusal = templateArguments.addClassOf(object))
    return refusal;
  templateArguments.applyTo(copy);
  return transplant(edits, helper, refer(object), copy);
}

Outcome Inliner::initializeMembers(std::vector<Text> &statements) {
  return initialize(edits, constructed, templateArguments, statements, [&](const Expr *value) {
    return copy.text(unit.extent(value->getSourceRange()));
  });
}

Text Inliner::typeOfResult() const {
  const QualType type = call->getType();
  const FunctionTypeLoc function = helper.getFunctionTypeLoc();
  const Text pointer = call->isGLValue() ? " *" : "";
  const Text constant = call->isGLValue() && type.isConstQualified() ? "const " : "";
  TypeLoc returned = function ? function.getReturnLoc() : TypeLoc();
  if (returned && returned.getType()->isReferenceType())
    returned = returned.getNextTypeLoc().getUnqualifiedLoc();
  if (returned && unit.isGeneric(returned) && !returned.getType()->getContainedAutoType())
    return constant + templateArguments.appliedTo(unit.spellingOf(returned.getSourceRange())) +
           pointer;
  if (returned && returned.getType()->getContainedAutoType() &&
      edits.function.isTemplateInstantiation())
    return "?";
  return constant +
         (type->isRecordType() || type->isPointerType() || call->isGLValue() ? spell(unit, type)
                                                                             : nameOf(unit, type)) +
         pointer;
}

std::optional<Expression> Inliner::asExpression() {
  const auto *exit = dyn_cast_or_null<ReturnStmt>(body->size() == 1 ? body->body_front() : nullptr);
  const Expr *value = exit ? exit->getRetValue() : nullptr;
  const auto semicolon = value ? copy.semicolonOf(exit) : std::nullopt;
  // It must have the type of the call as it is written, and keep its rounding.
  if (!semicolon || !unit.isWritten(exit->getReturnLoc()) || !prologue.empty() ||
      isCopiedForReference(unit, call) || !isPure(unit, value) || isContractible(value) ||
      isa<InitListExpr, CXXConstructExpr>(value) ||
      !unit.ast().hasSameUnqualifiedType(value->IgnoreImpCasts()->getType(), call->getType()) ||
      (edits.function.isTemplateInstantiation() && !call->isGLValue() &&
       !call->getType()->isBooleanType()))
    return std::nullopt;
  for (const auto [parameter, argument] : llvm::zip(helper.parameters(), arguments)) {
    const bool isSimple =
        isPure(unit, argument) && !isa<CXXDefaultArgExpr>(argument) && !isContractible(argument) &&
        unit.ast().hasSameUnqualifiedType(argument->IgnoreImpCasts()->getType(),
                                          parameter->getType().getNonReferenceType()) &&
        (parameter->getType()->isReferenceType() || isPlain(unit, parameter)) &&
        !hasGenericType(unit, argument) &&
        (unit.uses(parameter).size() <= 1 || variableNamedBy(argument) ||
         fixedValue(unit, argument));
    if (!isSimple ||
        (parameter->getIdentifier() && rename(parameter, "(" + edits.copy(argument).text + ")")))
      return std::nullopt;
    for (const DeclRefExpr *use : unit.uses(parameter))
      copy.replace(*copy.tokenAt(use->getLocation()),
                   edits.copy(argument).as(precedenceNeededAt(unit, use)));
  }
  return Expression{trim(copy.text({copy.tokenAt(exit->getReturnLoc())->end, semicolon->begin})),
                    variableNamedBy(value) ? Precedence::Comma : precedenceOf(value)};
}

Outcome Inliner::run(Text &code) {

  std::vector<Text> parts = prologue;
  for (unsigned i = 0; i < helper.getNumParams(); ++i)
    if (auto refusal = bind(helper.getParamDecl(i), arguments[i], parts))
      return refusal;
  if (auto refusal = constructed ? initializeMembers(parts) : std::nullopt)
    return refusal;
  SmallVector<const NamedDecl *> clashes;
  forEachVariable(body, [&](const VarDecl *variable) {
    if (!variable->isImplicit() &&
        (collides(variable) || (constructed && constructed->getName() == variable->getName())))
      clashes.push_back(variable);
  });
  forEach<LabelStmt>(body, [&](const LabelStmt *label) { clashes.push_back(label->getDecl()); });
  for (const NamedDecl *decl : clashes)
    if (auto refusal = rename(decl, edits.freshName(decl->getName())))
      return refusal;
  std::string label;
  bool breaks = false;
  if (auto refusal = lowerReturns(label, breaks))
    return refusal;

  const Stmt *first = body->body_empty() ? body : body->body_front()->stripLabelLikeStatements();
  const Text statements =
      copy.text({unit.offset(body->getLBracLoc()) + 1, unit.offset(body->getRBracLoc())});
  parts.push_back(
      trim(dedent(statements, indentationAt(buffer, unit.offset(first->getBeginLoc())))));
  code = lines({"// " + helper.getNameAsString() + "(), inlined",
                breaks ? unit.style().once(lines(parts)) : unit.style().block({}, lines(parts)),
                label.empty() ? "" : label + ":;"});
  return std::nullopt;
}

} // namespace

std::string stemOf(const FunctionDecl &helper) {
  return helper.getIdentifier() ? helper.getNameAsString() : "call";
}

Outcome inlineBody(Edits &edits, const CallExpr *call, const std::string &result, Text &type,
                   Text &code) {
  // A fresh name must not be one that the helper uses already.
  edits.reserveNamesOf(*definitionCalledBy(call));
  Inliner inliner(edits, call, *definitionCalledBy(call), argumentsOf(call), result);
  if (auto refusal = inliner.prepareCall())
    return refusal;
  type = result.empty() ? Text() : inliner.typeOfResult();
  if (!result.empty() && !isPlainData(call->getType()) && !call->isGLValue())
    return Refusal{edits.unit.place(call), "its result is made by a constructor"};
  return inliner.run(code);
}

bool inlineAsExpression(Edits &edits, const CallExpr *call) {
  if (!edits.unit.ast().getLangOpts().CPlusPlus || edits.unit.isStatement(call) || !edits.empty())
    return false;
  Inliner inliner(edits, call, *definitionCalledBy(call), argumentsOf(call), {});
  const auto value = inliner.prepareCall() ? std::nullopt : inliner.asExpression();
  if (value)
    edits.replace(call, *value);
  return value.has_value();
}

Outcome inlineConstructor(Edits &edits, const VarDecl *object, Text &code) {
  const Unit &unit = edits.unit;
  const auto *construction = cast<CXXConstructExpr>(object->getInit());
  const FunctionDecl *constructor = construction->getConstructor()->getDefinition();
  if (!constructor || !constructor->getBody() || construction->requiresZeroInitialization() ||
      constructor->getPrimaryTemplate() ||
      (constructor->isDefaulted() ? construction->getNumArgs() > 0
                                  : !unit.isWritten(constructor->getBody()->getBeginLoc())))
    return Refusal{unit.place(object->getLocation()), "its constructor cannot be inlined"};
  if (constructor->isDefaulted()) {
    TemplateArguments templateArguments(edits);
    std::vector<Text> statements;
    Outcome refusal = templateArguments.addClassOf(object);
    refusal = refusal ? refusal : initialize(edits, object, templateArguments, statements, {});
    code = lines(statements);
    return refusal;
  }
  edits.reserveNamesOf(*constructor);
  Inliner inliner(edits, construction, *constructor,
                  {construction->getArgs(), construction->getNumArgs()}, {});
  if (auto refusal = inliner.prepareConstruction(object))
    return refusal;
  return inliner.run(code);
}

} // namespace unspill
