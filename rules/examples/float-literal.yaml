# In `x * 0.5` the float x becomes a double, and most GPUs are many times slower at those.
# With `0.5f` the result may differ in the last bits.
custom-rules:
  - name: float-literal
    match: >
      binaryOperator(hasOperands(
          floatLiteral(hasType(asString("double"))).bind("literal"),
          implicitCastExpr(hasCastKind("CK_FloatingCast"),
                           hasSourceExpression(hasType(hasCanonicalType(asString("float")))))))
    at: literal
    message: "${literal} is a double, so this float arithmetic is done in double precision"
    replace: ${literal}f
