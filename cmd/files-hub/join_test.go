//go:build hub && linux

package main

import (
	"strings"
	"testing"
)

func TestJoiningUnderAnotherNameIsPointedOut(t *testing.T) {
	t.Parallel()
	f := newFleet(t)
	hub := f.hub()
	m := f.machine(hub, "laptop")
	if again := m.pipe(m.auth, "join", hub.url); strings.Contains(again, "this machine was") {
		t.Error(again)
	}
	has(t, m.pipe(f.token("machine", "local", "builder"), "join", hub.url), "this machine was laptop in local", "as builder")
	has(t, m.pipe(f.token("machine", "other", "builder"), "join", hub.url), "this machine was builder in local")
}
