#include "steps/group/GroupCode.h"

#include "analysis/memory/Effects.h"
#include "analysis/memory/Kernel.h"
#include "source/text/Style.h"

using namespace clang;

namespace unspill {
namespace {

SmallVector<unsigned, 3> dimensionsOf(const GroupSize &required) {
  SmallVector<unsigned, 3> dimensions;
  for (unsigned dimension = 0; dimension < 3; ++dimension)
    if (!required || (*required)[dimension] > 1)
      dimensions.push_back(dimension);
  if (dimensions.empty())
    dimensions.push_back(0);
  return dimensions;
}

} // namespace

Expression linearLocalId(const Unit &unit, const GroupSize &required) {
  Expression id;
  const auto dimensions = dimensionsOf(required);
  for (const unsigned dimension : llvm::reverse(dimensions)) {
    const Expression own = languageOf(unit).ask(Query::LocalId, dimension);
    id = id.text.empty()
             ? own
             : binary(binary(id, BO_Mul, languageOf(unit).ask(Query::LocalSize, dimension)), BO_Add,
                      own);
  }
  return id;
}

Expression groupItemCount(const Unit &unit, const GroupSize &required) {
  Expression count;
  for (const unsigned dimension : dimensionsOf(required)) {
    const Expression own = languageOf(unit).ask(Query::LocalSize, dimension);
    count = count.text.empty() ? own : binary(count, BO_Mul, own);
  }
  return count;
}

GroupIds::GroupIds(Edits &edits, const Stmt *place) {
  const Unit &unit = edits.unit;
  const GroupSize required = requiredGroupSize(unit, edits.function).fixed();
  const auto valueOf = [&](const Expression &value, StringRef wanted) -> Value {
    if (value.precedence == Precedence::Primary)
      return {value};
    const auto declare = [&](StringRef name) {
      return "const int " + Text(name) + " = " + value.text + ";";
    };
    const auto *known = dyn_cast_or_null<VarDecl>(
        place ? localNamed(unit, edits.function, wanted, place) : nullptr);
    if (const DeclStmt *statement = known ? unit.declaration(known) : nullptr;
        statement && unit.parent(statement) == edits.function.getBody() &&

        edits.copy(unit.extent(statement->getSourceRange())).str() == declare(wanted).str())
      return {{refer(known)}};
    const std::string name = edits.freshName(wanted);
    return {{name}, declare(name)};
  };
  localId = valueOf(linearLocalId(unit, required), "local_id");
  itemCount = valueOf(groupItemCount(unit, required), "group_items");
}

Expression GroupIds::use(Value &value) {
  value.declaration = value.pending;
  return value.use;
}

Text GroupIds::loop(const Style &style, const Text &counter, const Expression &end,
                    const Text &body) {
  const Text header = style.header("for", "int " + counter + " = " + id().text + "; " +
                                              binary({counter}, BO_LT, end).text + "; " + counter +
                                              " += " + use(itemCount).text);
  return body.str().contains('\n') ? style.block(header, body) : style.under(header, body);
}

Text localDeclaration(const Unit &unit, const Text &type, const Text &declarator,
                      unsigned alignment) {
  const Language &language = languageOf(unit);
  return language.keyword(Space::Local, unit.style()) + " " +
         (alignment ? language.aligned(type, declarator, alignment) : type + " " + declarator) +
         ";";
}

Outcome insertAtTop(Edits &edits, const Text &code) {
  const Unit &unit = edits.unit;
  const auto *body = cast<CompoundStmt>(edits.function.getBody());
  const SourceLocation brace = body->getLBracLoc();

  if (!unit.isWritten(brace)) {
    edits.requireWritten(brace);
    return std::nullopt;
  }
  const StringRef source = unit.text().str();
  const unsigned at = edits.topOf(body);
  const bool sharesLine = !source.substr(at).split('\n').first.trim().empty();
  StringRef depth;
  if (!body->body_empty())
    depth = indentationAt(source, unit.offset(body->body_front()->getBeginLoc()));
  if (sharesLine || !depth.consume_front(indentationAt(source, at)) || depth.empty())
    depth = unit.style().indentStep();
  edits.insert(at, indent("\n" + code + (sharesLine ? "\n" : ""), depth));
  return std::nullopt;
}

} // namespace unspill
