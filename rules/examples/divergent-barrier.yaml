# A barrier that only some work-items of a group reach can hang the device. This only reports.
custom-rules:
  - name: divergent-barrier
    match: >
      callExpr(callee(functionDecl(hasAnyName("barrier", "work_group_barrier"))),
               hasAncestor(functionDecl(isKernel()).bind("kernel")),
               unless(isReachedByAll()))
    message: "some work-items of '${kernel}' may not reach this barrier"
