# goreleaser release --snapshot --clean
version: 2
project_name: filegov

before:
  hooks:
    - go run -trimpath ./internal/dev/release/manual

env:
  - CGO_ENABLED=0

builds:
  - id: files
    main: ./cmd/files
    binary: files
    goos: [linux, darwin]
    goarch: [amd64, arm64]
    # -buildvcs overrides GOFLAGS, so that `files version` always names the commit.
    flags: [-trimpath, -buildvcs=true]
    ldflags:
      - -s -w -X github.com/filegov/filegov/internal/cli.version=v{{ .Version }}
    mod_timestamp: "{{ .CommitTimestamp }}"
  - id: files-hub
    main: ./cmd/files-hub
    binary: files-hub
    goos: [linux, darwin]
    goarch: [amd64, arm64]
    flags: [-trimpath, -buildvcs=true]
    ldflags:
      - -s -w -X main.version=v{{ .Version }}
    mod_timestamp: "{{ .CommitTimestamp }}"

snapshot:
  version_template: "{{ incpatch .Version }}-snapshot.g{{ .ShortCommit }}"

archives:
  - formats: [tar.gz]
    files:
      - README.md
      - CONTRIBUTING.md
      - docs/*
      - { src: .release/completions/*, dst: completions }
      - { src: .release/man/*, dst: man }

nfpms:
  - formats: [deb]
    maintainer: Filegov maintainers <maintainers@users.noreply.filegov.example>
    description: |-
      let an AI agent manage files without being able to destroy one
      The agent requests a delete, move or overwrite. A person approves it, it
      runs through a trash, and a token undoes it.
    section: utils
    priority: optional
    suggests: [bubblewrap, git]
    contents:
      - { src: .release/completions/files.bash, dst: /usr/share/bash-completion/completions/files }
      - { src: .release/completions/files.fish, dst: /usr/share/fish/vendor_completions.d/files.fish }
      - { src: .release/completions/_files_command, dst: /usr/share/zsh/vendor-completions/_files_command }
      - { src: .release/man/*, dst: /usr/share/man/man1/ }
      - { src: README.md, dst: /usr/share/doc/filegov/README.md }
      - { src: CONTRIBUTING.md, dst: /usr/share/doc/filegov/CONTRIBUTING.md }
      # With a slash at the end of dst, the files of subfolders would all land in that one folder.
      - { src: docs/*, dst: /usr/share/doc/filegov/docs }

checksum:
  name_template: checksums.txt

changelog:
  disable: true

release:
  disable: true
