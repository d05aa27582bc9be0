version: "2"
linters:
  default: standard
  enable: [errorlint, misspell, nolintlint, revive, unconvert, usetesting]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
