version: "2"
linters:
  default: standard
  enable: [errorlint, unconvert, usestdlibvars, wastedassign]
  exclusions:
    presets: [std-error-handling]
    rules:
      # The tag is that of the JSON library in use, which staticcheck does not know.
      - {path: jsonplan/, text: "unknown `embed` tag option"}
      # These methods have already recorded their diagnostic, and return it only for a closer look or a help line.
      - {linters: [errcheck], text: "\\.([fF]ails?|Reject|RejectColumn|FlinkRefuses|FlinkFails|object|warn)` is not checked"}
      - {linters: [errcheck], text: "`(u\\.Errorf|p\\.Report)` is not checked"}
  settings:
    errcheck:
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
        # These return their receiver, which is an error only by its type.
        - (*github.com/fsqlc/fsqlc/ast/source.Diagnostic).WithHelp
        - (*github.com/fsqlc/fsqlc/ast/source.Diagnostic).Suggest
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
