version: "2"
linters:
  default: standard
  enable: [errorlint, forbidigo, misspell, nolintlint, revive, unconvert, usetesting]
  settings:
    forbidigo:
      forbid:
        - pattern: ^context\.WithValue$
          msg: arguments and results travel as arguments and results
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
