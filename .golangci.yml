version: "2"
linters:
  default: standard
  enable: [errorlint, misspell, nolintlint, revive, unconvert, usetesting]
  exclusions:
    presets: [std-error-handling]
    rules:
      # It does not follow calls through a generic interface, which is how the generator's machines are used.
      - path: internal/simd/gen/
        linters: [unused]
formatters:
  enable: [gofmt]
