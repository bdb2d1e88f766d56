version: "2"

run:
  build-tags: [disks, clients, hosts, browser, wall, replay, hub, release]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - errname
    - errorlint
    - gocritic
    - intrange
    - misspell
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    misspell:
      ignore-rules: [cancelled, cancelling]
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    # Unchecked Close and Print calls. Code that writes a file checks its Sync.
    presets: [std-error-handling]

formatters:
  enable: [gofmt, goimports]
