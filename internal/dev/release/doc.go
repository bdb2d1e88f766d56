// Package release tests what filegov ships: its exported API and, with the build
// tag release, each way to install it. Those tests need git, dpkg-deb and
// goreleaser on PATH; `.ci/run release` provides them.
package release
