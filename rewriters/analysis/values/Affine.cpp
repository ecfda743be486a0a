#include "analysis/values/Affine.h"

#include "analysis/memory/Effects.h"

using namespace clang;

namespace unspill {
namespace {

constexpr unsigned IntBits = 32;

bool isSmall(const Affine &affine) {
  return llvm::isInt<IntBits>(affine.constant) && llvm::all_of(affine.terms, [](const auto &term) {
           return llvm::isInt<IntBits>(term.second.factor);
         });
}

std::optional<Affine> termOf(const Unit &unit, const Expr *expr) {
  if (!isPure(unit, expr))
    return std::nullopt;
  std::string key;
  llvm::raw_string_ostream out(key);
  if (variableNamedBy(expr))
    out << variableNamedBy(expr)->getName();
  else if (const auto range = unit.spelled(expr->getSourceRange()))
    out << unit.text().str().slice(range->begin, range->end);
  else
    return std::nullopt;
  // The same text can name different variables in different scopes.
  forEach<DeclRefExpr>(expr, [&](const DeclRefExpr *name) {
    if (isa<VarDecl, EnumConstantDecl>(name->getDecl()))
      out << '@' << name->getDecl()->getLocation().getRawEncoding();
  });
  return Affine{.terms = {{key, {expr, 1}}}};
}

std::optional<Affine> expand(const Unit &unit, const Expr *expr, const Stmt *scope) {
  if (const auto *op = dyn_cast<UnaryOperator>(expr)) {
    const auto operand = affineOf(unit, op->getSubExpr(), scope);
    if (operand && op->isIncrementDecrementOp())
      return *operand + Affine{op->isPostfix() ? 0 : op->isIncrementOp() ? 1 : -1};
    if (operand && op->getOpcode() == UO_Minus)
      return Affine{} - *operand;
  } else if (const auto *op = dyn_cast<BinaryOperator>(expr);
             op && (op->isAdditiveOp() || op->getOpcode() == BO_Mul)) {
    const auto left = affineOf(unit, op->getLHS(), scope);
    const auto right = affineOf(unit, op->getRHS(), scope);
    if (left && right && op->isAdditiveOp())
      return op->getOpcode() == BO_Add ? *left + *right : *left - *right;
    if (left && right && (left->terms.empty() || right->terms.empty())) {
      const auto &[scale, scaled] =
          left->terms.empty() ? std::tie(*left, *right) : std::tie(*right, *left);
      return Affine{.cancels = scale.cancels, .isExact = scale.isExact}.add(scaled, scale.constant);
    }
  } else if (const VarDecl *variable = variableNamedBy(expr);
             variable && scope && isDeclaredIn(unit, variable, scope)) {
    auto &known =
        unit.memo<std::map<std::pair<const VarDecl *, const Stmt *>, std::optional<Affine>>>();
    const auto [entry, isNew] = known.try_emplace({variable, scope});
    const Expr *initial = isNew ? onlyValueOf(unit, variable) : nullptr;
    const Stmt *block = unit.parent(unit.declaration(variable));
    const auto isSteady = [&](const Affine &affine) {
      return llvm::none_of(affine.terms, [&](const auto &term) {
        return readsMemory(unit, term.second.expr) ||
               findNode<DeclRefExpr>(term.second.expr, [&](const DeclRefExpr *name) {
                 const auto *other = dyn_cast<VarDecl>(name->getDecl());
                 return other && !writesIn(unit, other, block).empty();
               });
      });
    };
    if (initial && isPure(unit, initial) && !hasGenericType(unit, variable))
      if (auto affine = affineOf(unit, initial, scope); affine && isSteady(*affine))
        entry->second = std::move(affine);
    return entry->second;
  }
  return std::nullopt;
}

} // namespace

Affine &Affine::add(const Affine &other, std::int64_t factor) {
  constant += other.constant * factor;
  cancels |= other.cancels;
  isExact &= other.isExact;
  changesWidth |= other.changesWidth;
  for (const auto &[key, term] : other.terms) {
    const auto entry = terms.try_emplace(key, Term{term.expr, 0}).first;
    entry->second.factor += term.factor * factor;
    if (entry->second.factor == 0) {
      terms.erase(entry);
      cancels = true;
    }
  }
  return *this;
}

std::int64_t Affine::factorOf(const VarDecl *variable) const {
  for (const auto &[key, term] : terms)
    if (variableNamedBy(term.expr) == variable)
      return term.factor;
  return 0;
}

Affine Affine::without(const VarDecl *variable) const {
  Affine rest = *this;
  std::erase_if(rest.terms,
                [&](const auto &term) { return variableNamedBy(term.second.expr) == variable; });
  return rest;
}

std::optional<Affine> affineOf(const Unit &unit, const Expr *expr, const Stmt *scope) {
  const QualType type = expr->getType();
  if (!type->isIntegralOrEnumerationType())
    return std::nullopt;
  if (const auto value = fixedValue(unit, expr))
    return llvm::isInt<IntBits>(*value) ? std::optional(Affine{*value}) : std::nullopt;

  const unsigned width = unit.ast().getIntWidth(type);
  const auto *cast = dyn_cast<CastExpr>(expr);
  std::optional<Affine> result;
  const auto *written = dyn_cast<ExplicitCastExpr>(expr);
  if (isa<ParenExpr, ConstantExpr>(expr)) {
    result = affineOf(unit, llvm::cast<Expr>(*expr->child_begin()), scope);
  } else if (cast && (width >= IntBits || cast->getCastKind() == CK_LValueToRValue) &&
             !(written && unit.isGeneric(written->getTypeInfoAsWritten()->getTypeLoc()))) {
    result = affineOf(unit, cast->getSubExpr(), scope);
    if (const unsigned from =
            result ? unit.ast().getIntWidth(cast->getSubExpr()->getType()) : width;
        from != width) {
      result->isExact &= from < width;
      result->changesWidth |= !result->isExact;
    }
  } else if (width >= IntBits) {
    result = expand(unit, expr, scope);
  }
  if (!result && !isa<ImplicitCastExpr>(expr))
    result = termOf(unit, expr);
  if (!result || !isSmall(*result))
    return std::nullopt;
  result->isExact &= type->isSignedIntegerOrEnumerationType() || width < IntBits;
  return result;
}

std::optional<std::int64_t> pinnedValue(const Unit &unit, const Affine &affine, Pins &pins) {
  std::int64_t sum = affine.constant;
  for (const auto &[key, term] : affine.terms) {
    const auto value = pinnedValue(unit, term.expr, pins);
    if (!value || !llvm::isInt<IntBits>(*value))
      return std::nullopt;
    sum += *value * term.factor;
  }
  return sum;
}

Expression print(Edits &edits, const Affine &affine) {
  Expression sum;
  const auto append = [&](const Expression &value, bool negative) {
    if (!sum.text.empty())
      sum = binary(sum, negative ? BO_Sub : BO_Add, value);
    else
      sum = negative ? Expression{"-" + value.as(Precedence::Primary), Precedence::Unary} : value;
  };
  const auto appendTerms = [&](bool negative) {
    for (const auto &[key, term] : affine.terms) {
      if ((term.factor < 0) != negative)
        continue;
      const VarDecl *variable = variableNamedBy(term.expr);
      Expression value = variable ? Expression{refer(variable)} : edits.copy(term.expr);
      const bool isAlone = affine.terms.size() == 1 && affine.constant == 0 && term.factor > 0;
      if (nameOf(edits.unit, term.expr->getType()) != "int" ||
          (!isAlone && findUntypedOption(edits.unit, term.expr)))
        value = converted("int", value);
      const std::int64_t factor = std::abs(term.factor);
      append(factor == 1 ? value : binary(number(factor), BO_Mul, value), negative);
    }
  };
  appendTerms(false);
  const bool constantLeads = sum.text.empty() && (affine.constant > 0 || affine.terms.empty());
  if (constantLeads)
    sum = number(affine.constant);
  appendTerms(true);
  if (!constantLeads && affine.constant != 0)
    append(number(std::abs(affine.constant)), affine.constant < 0);
  return sum;
}

} // namespace unspill
