//go:build linux

package main

import (
	"os/exec"
	"path/filepath"
)

// A peer is a program that a row needs, and the way to get it.
type peer struct{ program, install string }

var (
	gio              = peer{"gio", "apt-get install libglib2.0-bin"}
	du               = peer{"du", "apt-get install coreutils"}
	node             = peer{"node", "apt-get install nodejs npm"}
	safetyNet        = peer{"cc-safety-net", "npm ci --prefix .ci/npm"}
	filesystemServer = peer{"mcp-server-filesystem", "npm ci --prefix .ci/npm"}
)

// findPeers prefers the versions that the checkout pins to those on PATH.
func findPeers(checkout string) map[peer]string {
	found := map[peer]string{}
	for _, r := range allRows() {
		for _, p := range r.needs {
			if path, err := exec.LookPath(filepath.Join(checkout, ".ci/npm/node_modules/.bin", p.program)); err == nil {
				found[p] = path
			} else if path, err := exec.LookPath(p.program); err == nil {
				found[p] = path
			}
		}
	}
	return found
}
