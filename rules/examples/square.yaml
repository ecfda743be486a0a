# pow() takes a logarithm and an exponential. The product may differ from it in the last bits.
custom-rules:
  - name: square
    match: >
      callExpr(callee(functionDecl(hasAnyName("pow", "powr", "pown"))),
               hasArgument(0, expr(declRefExpr(hasType(hasCanonicalType(realFloatingPointType())))).bind("x")),
               hasArgument(1, ignoringParenImpCasts(anyOf(floatLiteral(equals(2.0)), integerLiteral(equals(2))))))
    message: "'${x}' is squared by a call, where a product would do"
    replace: ${x} * ${x}
