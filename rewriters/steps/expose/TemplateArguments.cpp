#include "steps/expose/TemplateArguments.h"

#include "analysis/memory/Pointers.h"
#include "analysis/values/Types.h"
#include "language/Language.h"
#include "source/parse/Walk.h"
#include "source/text/Comments.h"
#include "steps/emit/Declarators.h"

#include <clang/AST/DeclTemplate.h>

using namespace clang;

namespace unspill {
namespace {

/// Whether the number has the type `type` in every build, before it is converted.
bool hasType(const Unit &unit, const Expr *number, QualType type) {
  while (isa<ImplicitCastExpr, ConstantExpr>(number))
    number = cast<Expr>(*number->child_begin());
  const auto *parameter = dyn_cast<SubstNonTypeTemplateParmExpr>(number);
  return isa<SubstNonTypeTemplateParmExpr, DeclRefExpr>(number) &&
         unit.isWritten(number->getBeginLoc()) &&
         unit.ast().hasSameUnqualifiedType(number->getType(), type) &&
         (parameter ? !parameter->getParameter()->getType()->isDependentType()
                    : !hasGenericType(unit, number));
}

Text spellingOf(const Unit &unit, const TemplateArgumentLoc &argument, const NamedDecl *parameter) {
  if (!unit.restsOnBuild(argument.getSourceRange()))
    return {};
  Text text = unit.spellingOf(argument.getSourceRange());
  const auto *number = dyn_cast<NonTypeTemplateParmDecl>(parameter);
  if (!text.empty() && !number)
    return text;
  if (text.empty() || number->getType()->isDependentType() ||
      argument.getArgument().getKind() != TemplateArgument::Expression)
    return "?";
  return hasType(unit, argument.getSourceExpression(), number->getType()) &&
                 !text.str().contains(' ')
             ? text
             : converted(nameOf(unit, number->getType()), {text, Precedence::Comma})
                   .as(Precedence::Primary);
}

/// Whether the word that follows is a member of something, and so no parameter.
bool leadsMember(StringRef before) {
  before = before.rtrim();
  return before.ends_with(".") || before.ends_with("->") || before.ends_with("::");
}

Refusal cannotSpell(const Place &place, const NamedDecl *parameter) {
  return {place, "what the template's " + quote(parameter) + " stands for cannot be written here",
          "give the template's arguments explicitly"};
}

/// The variable that an argument is, is a part of, or points into.
const VarDecl *variableUnder(const Expr *argument) {
  const Root root = argument->getType()->isPointerType() && !argument->isGLValue()
                        ? rootOfPointer(argument)
                        : rootOfLValue(argument->IgnoreParenImpCasts());
  return root.variable ? root.variable : variableNamedBy(root.pointer);
}

} // namespace

Outcome TemplateArguments::add(const NamedDecl *parameter, const TemplateArgument &argument,
                               const Text &written, const Place &place) {
  Text value = written;
  const bool isType = argument.getKind() == TemplateArgument::Type;
  // The qualifiers and declarators around the parameter would come to mean something else.
  if (isType ? !argument.getAsType()->isArithmeticType() && !argument.getAsType()->isRecordType() &&
                   !argument.getAsType()->isEnumeralType()
             : argument.getKind() != TemplateArgument::Integral)
    return cannotSpell(place, parameter);
  if (value.empty())
    value = isType ? fullNameOf(unit, argument.getAsType())
                   : languageOf(unit)
                         .literal(argument.getAsIntegral(), argument.getIntegralType())
                         .as(Precedence::Primary);
  if (value.str() == "?")
    return cannotSpell(place, parameter);
  values[identifierOf(parameter)] = written.empty() ? value.meaning(Vouched) : value.duplicate();
  return std::nullopt;
}

Outcome TemplateArguments::addClassOf(const VarDecl *object) {
  QualType type = object->getType().getNonReferenceType();
  type = unit.ast().getBaseElementType(type->isPointerType() ? type->getPointeeType() : type);
  const auto *record = dyn_cast_or_null<ClassTemplateSpecializationDecl>(type->getAsRecordDecl());
  if (!record)
    return std::nullopt;
  const Place place = unit.place(object->getLocation());
  TypeLoc written = object->getTypeSourceInfo()->getTypeLoc();
  while (written.getNextTypeLoc() || written.getAs<TypedefTypeLoc>())
    written = written.getNextTypeLoc()
                  ? written.getNextTypeLoc()
                  : written.getAs<TypedefTypeLoc>().getDecl()->getTypeSourceInfo()->getTypeLoc();
  const auto named = written.getAs<TemplateSpecializationTypeLoc>();
  const bool isGeneric = hasGenericType(unit, object);
  const TemplateParameterList *parameters =
      record->getSpecializedTemplate()->getTemplateParameters();
  SmallVector<ClassTemplatePartialSpecializationDecl *> partial;
  record->getSpecializedTemplate()->getPartialSpecializations(partial);
  if (!partial.empty() ||
      (isGeneric &&
       (!named ||
        llvm::any_of(record->getSpecializedTemplate()->specializations(),
                     std::mem_fn(&ClassTemplateSpecializationDecl::isExplicitSpecialization)))))
    return Refusal{place, "another instantiation could make " + quote(object) + " another class"};
  for (const auto [index, parameter] : llvm::enumerate(*parameters)) {
    const Text text = !isGeneric ? Text()
                      : index < named.getNumArgs()
                          ? spellingOf(unit, named.getArgLoc(index), parameter)
                          : "?";
    if (auto refusal = add(parameter, record->getTemplateArgs()[index], text, place))
      return refusal;
  }
  return std::nullopt;
}

Outcome TemplateArguments::addClassOf(const Expr *object) {
  const QualType type =
      object->getType()->isPointerType() ? object->getType()->getPointeeType() : object->getType();
  if (!isa_and_nonnull<ClassTemplateSpecializationDecl>(type->getAsRecordDecl()))
    return std::nullopt;
  const auto *record = cast<ClassTemplateSpecializationDecl>(type->getAsRecordDecl());
  const VarDecl *variable = variableUnder(object);
  if (variable && variableNamedBy(object) == variable)
    return addClassOf(variable);
  for (const auto [index, parameter] :
       llvm::enumerate(*record->getSpecializedTemplate()->getTemplateParameters()))
    if (auto refusal =
            add(parameter, record->getTemplateArgs()[index],
                !variable || hasGenericType(unit, variable) ? "?" : "", unit.place(object)))
      return refusal;
  return std::nullopt;
}

/// From the first argument whose type, or whose bound, is the template's parameter `index`.
Text TemplateArguments::deduce(const CallExpr *call, unsigned index) const {
  const FunctionDecl *pattern = call->getDirectCallee()->getPrimaryTemplate()->getTemplatedDecl();
  const auto varies = [&](const Expr *argument) {
    const VarDecl *variable = variableUnder(argument);
    return hasGenericType(unit, argument) || (variable && hasGenericSize(unit, variable));
  };
  if (llvm::none_of(argumentsOf(call), varies))
    return {};
  for (const auto [parameter, argument] : llvm::zip(pattern->parameters(), argumentsOf(call))) {
    const VarDecl *variable = variableUnder(argument);
    const QualType type = parameter->getType().getNonReferenceType();
    const auto *array = unit.ast().getAsDependentSizedArrayType(type);
    const auto *bound = dyn_cast_or_null<DeclRefExpr>(
        array ? array->getSizeExpr()->IgnoreParenImpCasts() : nullptr);
    const auto *number =
        dyn_cast_or_null<NonTypeTemplateParmDecl>(bound ? bound->getDecl() : nullptr);
    if (number && number->getIndex() == index && variable &&
        variableNamedBy(argument) == variable && variable->getType()->isArrayType())
      return converted(nameOf(unit, number->getType()), sizesOf(unit, variable).front())
          .as(Precedence::Primary);
    const QualType element = array                   ? array->getElementType()
                             : type->isPointerType() ? type->getPointeeType()
                                                     : type;
    const auto *named = element->getAs<TemplateTypeParmType>();
    if (!named || named->getIndex() != index)
      continue;
    if (!hasGenericType(unit, argument))
      return {};
    const QualType given =
        call->getDirectCallee()->getTemplateSpecializationArgs()->get(index).getAsType();
    if (variable &&
        unit.ast().hasSameType(
            unit.ast().getBaseElementType(variable->getType()).getUnqualifiedType(), given) &&
        !elementTypeOf(unit, variable).empty())
      return elementTypeOf(unit, variable);
  }
  return "?";
}

Outcome TemplateArguments::addCalleeOf(const CallExpr *call) {
  const FunctionDecl *callee = call->getDirectCallee();
  const Place place = unit.place(call);
  if (const Expr *object = objectOf(call)) {
    if (isInTemplate && isOfParameterType(object))
      return Refusal{place, "another instantiation could call another " + quote(callee)};
    if (auto refusal = addClassOf(object))
      return refusal;
  } else if (isa<ClassTemplateSpecializationDecl>(callee->getDeclContext())) {
    return Refusal{place, quote(callee) + " is a static member of a template"};
  }
  // Other types could choose another overload.
  if (isInTemplate &&
      !callee->getDeclContext()
           ->getRedeclContext()
           ->lookup(callee->getDeclName())
           .isSingleResult() &&
      !objectOf(call) && llvm::any_of(argumentsOf(call), [&](const Expr *argument) {
        return hasGenericType(unit, argument);
      }))
    return Refusal{place, "another instantiation could call another " + quote(callee)};
  const FunctionTemplateDecl *pattern = callee->getPrimaryTemplate();
  if (!pattern || !callee->isTemplateInstantiation())
    return std::nullopt;
  if (isInTemplate && llvm::any_of(pattern->specializations(), [](const FunctionDecl *other) {
        return !other->isTemplateInstantiation() && other->isDefined();
      }))
    return Refusal{place, "another instantiation could call another " + quote(callee)};
  const Expr *name = call->getCallee()->IgnoreParenImpCasts();
  const ArrayRef<TemplateArgumentLoc> written =
      isa<DeclRefExpr>(name)  ? cast<DeclRefExpr>(name)->template_arguments()
      : isa<MemberExpr>(name) ? cast<MemberExpr>(name)->template_arguments()
                              : ArrayRef<TemplateArgumentLoc>();
  const FunctionDecl *text = callee->getDefinition()->getTemplateInstantiationPattern();
  const TemplateParameterList *parameters = text->getDescribedTemplateParams();
  for (const auto [index, parameter] :
       llvm::enumerate(*(parameters ? parameters : pattern->getTemplateParameters())))
    // An `auto` parameter is written as one where it is bound.
    if (auto refusal =
            parameter->isImplicit()
                ? std::nullopt
                : add(parameter, callee->getTemplateSpecializationArgs()->get(index),
                      index < written.size() ? spellingOf(unit, written[index], parameter)
                                             : deduce(call, index),
                      place))
      return refusal;
  return std::nullopt;
}

Text TemplateArguments::appliedTo(const Text &text) const {

  Text result;
  unsigned done = 0;
  for (const Range word : findWords(text.str(), unit.ast().getLangOpts()))
    if (const auto value = values.find(text.str().slice(word.begin, word.end));
        value != values.end() && !leadsMember(text.str().take_front(word.begin))) {
      result.append(text, {done, word.begin}) += value->second;
      done = word.end;
    }
  return result.append(text, {done, text.size()});
}

void TemplateArguments::applyTo(Copy &copy) const {
  for (const Range word : values.empty() ? std::vector<Range>() : copy.words()) {
    const auto value = values.find(copy.file().slice(word.begin, word.end));
    if (value == values.end() || leadsMember(copy.file().take_front(word.begin)))
      continue;
    // A type of several words converts only in parentheses.
    const bool converts = value->second.str().contains(' ') &&
                          !value->second.str().ends_with(")") &&
                          copy.file().substr(word.end).starts_with("(");
    copy.replace(word, converts ? "(" + value->second + ")" : value->second);
  }
}

} // namespace unspill
