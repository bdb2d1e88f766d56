//go:build hub && linux

package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/filegov/filegov/internal/dev/filetest"
)

// A postgres is a database in an instance that the tests start, on a unix socket in a temporary folder.
type postgres struct {
	t        testing.TB
	dir, url string
	owner    *syscall.Credential // nil unless the test is root, whom PostgreSQL refuses
	durable  bool
	server   *exec.Cmd // nil unless the instance is running, and is the test's own
}

// common is the instance of all tests that do not crash theirs.
var common struct {
	once      sync.Once
	instance  *postgres
	databases atomic.Int32
}

// newDatabase returns an empty database in the common instance.
func newDatabase(t testing.TB) *postgres {
	common.once.Do(func() {
		common.instance = initInstance(t)
		common.instance.start()
	})
	if common.instance == nil {
		t.Fatal("another test could not set up PostgreSQL")
	}
	p := &postgres{t: t, dir: common.instance.dir, url: common.instance.url, owner: common.instance.owner}
	name := fmt.Sprint("test", common.databases.Add(1))
	p.sql("CREATE DATABASE " + name)
	p.url = urlOf(p.dir, name)
	return p
}

// newInstance returns an instance that the test may crash.
func newInstance(t testing.TB, durable bool) *postgres {
	p := initInstance(t)
	t.Cleanup(p.remove)
	p.durable = durable
	p.start()
	return p
}

func urlOf(dir, database string) string { return "postgres:///" + database + "?user=hub&host=" + dir }

func initInstance(t testing.TB) *postgres {
	dir, err := os.MkdirTemp("", "filegov-pg-")
	filetest.Check(t, err)
	p := &postgres{t: t, dir: dir, url: urlOf(dir, "postgres")}
	if os.Geteuid() == 0 {
		nobody, err := user.Lookup("nobody")
		filetest.Check(t, err)
		uid, _ := strconv.Atoi(nobody.Uid)
		gid, _ := strconv.Atoi(nobody.Gid)
		p.owner = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
		filetest.Check(t, os.Chown(dir, uid, gid))
	}
	p.run("initdb", "--no-sync", "--auth=trust", "--username=hub", "--encoding=UTF8", "--no-locale", "data")
	return p
}

func (p *postgres) remove() {
	p.crash()
	_ = os.RemoveAll(p.dir) // it is only a temporary folder
}

func (p *postgres) command(program string, args ...string) *exec.Cmd {
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/" + program)
	if len(found) == 0 {
		p.t.Fatal("install Debian's postgresql")
	}
	cmd := exec.Command(found[len(found)-1], args...)
	cmd.Dir = p.dir
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: p.owner, Pdeathsig: syscall.SIGQUIT}
	return cmd
}

func (p *postgres) run(program string, args ...string) string {
	out, err := p.command(program, args...).CombinedOutput()
	if err != nil {
		p.t.Fatalf("%s: %v\n%s", program, err, out)
	}
	return string(out)
}

func (p *postgres) start() {
	p.server = p.command("postgres", "-D", "data", "-k", p.dir, "-c", "listen_addresses=", "-c", "max_connections=250", "-c", fmt.Sprint("fsync=", p.durable))
	filetest.Check(p.t, p.server.Start())
	until(p.t, "PostgreSQL answers", func() bool {
		conn, err := pgx.Connect(context.Background(), p.url)
		return err == nil && conn.Close(context.Background()) == nil
	})
}

// crash stops it with no checkpoint, so that it recovers from its log.
func (p *postgres) crash() {
	if p.server != nil {
		_ = p.server.Process.Signal(syscall.SIGQUIT)
		_ = p.server.Wait()
		p.server = nil
	}
}

func (p *postgres) sql(statement string) string {
	return p.run("psql", "--no-psqlrc", "--tuples-only", "--no-align", "--command", statement, p.url)
}

// dump leaves out the random key that newer versions put into each.
func (p *postgres) dump(flags ...string) string {
	return restrictLine.ReplaceAllString(p.run("pg_dump", append(flags, "--no-owner", p.url)...), "")
}

// restore replaces all that the database holds with a dump.
func (p *postgres) restore(dump string) {
	p.sql("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
	cmd := p.command("psql", "--no-psqlrc", "--set", "ON_ERROR_STOP=on", p.url)
	cmd.Stdin = strings.NewReader(dump)
	output(p.t, 0, cmd)
}
