#include "source/text/Style.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <map>

namespace unspill {

Style::Style(llvm::StringRef text) {
  std::map<llvm::StringRef, unsigned> steps;
  int ownLineBraces = 0;
  llvm::StringRef previous;
  for (const llvm::StringRef line : llvm::split(text, '\n')) {
    const llvm::StringRef code = line.trim();
    if (code.empty() || code.starts_with("#"))
      continue;
    llvm::StringRef blanks = indentationAt(line, 0);
    if (!blanks.empty())
      ownLineBraces += (code == "{" && previous.ends_with(")")) - code.ends_with(") {");
    if (previous.ends_with("{") && blanks.consume_front(indentationAt(previous, 0)) &&
        !blanks.empty())
      ++steps[blanks];
    previous = line.rtrim();
  }
  if (!steps.empty())
    step = llvm::max_element(steps, llvm::less_second())->first;
  braceOnOwnLine = ownLineBraces > 0;
  underscores = 2 * (text.count("__global ") + text.count("__kernel ")) >=
                text.count("global ") + text.count("kernel void");
  spaceAfterKeyword =
      text.count("for (") + text.count("if (") >= text.count("for(") + text.count("if(");
}

std::string Style::keyword(llvm::StringRef plain) const {
  return (underscores ? "__" : "") + plain.str();
}

Text Style::header(llvm::StringRef keyword, const Text &inside) const {
  return Text(keyword) + (spaceAfterKeyword ? " (" : "(") + inside + ")";
}

Text Style::under(const Text &head, const Text &statement) const {
  return head + indent("\n" + statement, step);
}

Text Style::block(const Text &head, const Text &body) const {
  if (!head.empty())
    return head + bracesAfterHeader(body);
  return (body.empty() ? "{" : under("{", body)) + "\n}";
}

Text Style::bracesAfterHeader(const Text &body) const {
  return (braceOnOwnLine ? "\n" : " ") + block({}, body);
}

Text Style::branch(const Text &condition, const Text &then, const Text &otherwise) const {
  return join(
      {block(header("if", condition), then), otherwise.empty() ? Text() : block("else", otherwise)},
      braceOnOwnLine ? "\n" : " ");
}

Text Style::elseIf(const Text &first, const Text &second) const {
  return first + (braceOnOwnLine ? "\nelse " : " else ") + second;
}

Text Style::once(const Text &body) const {
  return block("do", body) + " " + header("while", "0") + ";";
}

Text Style::wrap(const Text &head, llvm::ArrayRef<Text> items, llvm::StringRef separator) const {
  constexpr unsigned Width = 88;
  Text result = head;
  size_t column = head.size();
  for (const Text &item : items) {
    if (&item != items.begin()) {
      const bool breaks = column + item.size() > Width;
      result += breaks ? separator.rtrim().str() + "\n" + step : separator.str();
      column = breaks ? step.size() : column + separator.size();
    }
    result += item;
    column += item.size();
  }
  return result;
}

} // namespace unspill
