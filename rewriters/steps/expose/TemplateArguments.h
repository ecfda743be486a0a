// What stands for the parameters of a template, where its text is put into another function.
//
//   Stack<float, DEPTH> s;     the member `T items[N]` is `float items[DEPTH]`
#pragma once

#include "source/edit/Copy.h"
#include "source/edit/Edits.h"

namespace unspill {

class TemplateArguments {
public:
  explicit TemplateArguments(const Edits &edits)
      : unit(edits.unit), isInTemplate(edits.function.isTemplateInstantiation()) {}

  /// Each refuses if an argument that other builds or instantiations change has no spelling here.
  Outcome addClassOf(const clang::Expr *object);
  Outcome addClassOf(const clang::VarDecl *object);
  Outcome addCalleeOf(const clang::CallExpr *call);

  /// `text` is from the template.
  Text appliedTo(const Text &text) const;
  void applyTo(Copy &copy) const;

private:
  /// `written` is empty unless it rests on the build.
  Outcome add(const clang::NamedDecl *parameter, const clang::TemplateArgument &argument,
              const Text &written, const Place &place);
  Text deduce(const clang::CallExpr *call, unsigned index) const;

  const Unit &unit;
  const bool isInTemplate;
  llvm::StringMap<Text> values;
};

} // namespace unspill
