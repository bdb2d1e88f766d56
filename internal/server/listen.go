package server

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/failure"
)

// A Listener is an address that is safe to send tokens to.
type Listener struct {
	listener net.Listener
	tls      *tls.Config
	leaf     *x509.Certificate
	timeout  time.Duration // with a client that sends nothing
}

// Listen opens "HOST:PORT" or "unix:PATH". Any host but loopback needs a certificate and its key.
func Listen(address, certFile, keyFile string) (*Listener, error) {
	l := &Listener{timeout: bodyTimeout}
	socket, isUnix := strings.CutPrefix(address, "unix:")
	var err error
	switch {
	case (certFile == "") != (keyFile == ""):
		return nil, failure.Invalid("give both --tls-cert and --tls-key", "TLS needs a certificate and its key")
	case isUnix && certFile != "":
		return nil, failure.Invalid("leave out --tls-cert and --tls-key", "a unix socket is served without TLS")
	case isUnix:
		l.listener, err = listenUnix(socket)
		return l, err
	case certFile != "":
		pair, err := tls.LoadX509KeyPair(certFile, keyFile)
		if err != nil {
			return nil, failure.Invalid("give a certificate and its key, both in PEM", "cannot load the certificate: %v", err)
		}
		l.tls = &tls.Config{Certificates: []tls.Certificate{pair}}
		l.leaf = pair.Leaf
	}
	addr, err := net.ResolveTCPAddr("tcp", address)
	switch {
	case err != nil:
		return nil, failure.Invalid("give HOST:PORT or unix:PATH", "cannot listen on %q: %v", address, err)
	case l.tls == nil && !addr.IP.IsLoopback():
		return nil, failure.Invalid("give --tls-cert and --tls-key, or listen on 127.0.0.1 or unix:PATH", "%q is not loopback, so tokens would cross the network in the clear", address)
	}
	if l.listener, err = net.ListenTCP("tcp", addr); err != nil {
		return nil, cannotListen(hintPort, err)
	}
	return l, nil
}

func listenUnix(path string) (net.Listener, error) {
	const maxPath = 103 // on macOS; Linux has four more
	if path == "" {
		return nil, failure.Invalid("give unix:PATH", "the socket has no path")
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, cannotListen(hintSocket, err)
	} else if len(path) > maxPath {
		return nil, failure.Invalid("choose a shorter one", "the path of a socket can have %d bytes, and %q has more", maxPath, path)
	}
	if info, err := os.Lstat(path); err == nil && info.Mode().Type() != fs.ModeSocket {
		return nil, failure.Invalid("give a path where nothing is yet; the server makes the socket", "%q exists and is not a socket", path)
	} else if err == nil && isAbandoned(path) {
		_ = os.Remove(path) // if it stays, listening says so
	}
	listener, err := net.Listen("unix", path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil, failure.Invalid("create it, or give a path in a directory that exists", "there is no directory %q for the socket", filepath.Dir(path))
	} else if err != nil {
		return nil, cannotListen(hintSocket, err)
	}
	// As on a port, tokens say who may do what. The socket's directory says who may try.
	if err := os.Chmod(path, 0o666); err != nil {
		listener.Close()
		return nil, cannotListen(hintSocket, err)
	}
	return listener, nil
}

// isAbandoned reports whether a killed server left the socket behind.
func isAbandoned(socket string) bool {
	conn, err := net.Dial("unix", socket)
	if err == nil {
		conn.Close()
	}
	return errors.Is(err, syscall.ECONNREFUSED)
}

const (
	hintPort   = "choose another address with --listen; port 0 takes a free one"
	hintSocket = "choose a path that no other server uses, in a directory that you can write to"
)

func cannotListen(hint string, err error) error {
	return failure.New(governor.CodeFailed, hint, "cannot %v", err)
}

// URL returns the address in the form that clients take.
func (l *Listener) URL() string {
	switch addr := l.listener.Addr(); {
	case addr.Network() == "unix":
		return "unix:" + addr.String()
	case l.tls != nil:
		return "https://" + addr.String()
	default:
		return "http://" + addr.String()
	}
}

// Close gives up an address that will not be served.
func (l *Listener) Close() error { return l.listener.Close() }

// Serve answers with handler until ctx ends. That ends waits, streams and
// uploads, and Serve returns when the work in hand has been finished and answered.
func (l *Listener) Serve(ctx context.Context, handler http.Handler, log *slog.Logger) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	srv := &http.Server{
		Handler:           front(ctx, l.checkHost(handler), log, l.timeout),
		TLSConfig:         l.tls,
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: l.timeout,
		IdleTimeout:       time.Minute,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
	stopped := make(chan error, 1)
	context.AfterFunc(ctx, func() { stopped <- srv.Shutdown(context.WithoutCancel(ctx)) })
	var err error
	if l.tls != nil {
		err = srv.ServeTLS(l.listener, "", "")
	} else {
		err = srv.Serve(l.listener)
	}
	if errors.Is(err, http.ErrServerClosed) {
		err = nil
	}
	stop()
	return errors.Join(err, <-stopped)
}

// Embed readies the routes for a server that is not a Listener. That server
// checks the host name and sees to TLS.
func Embed(routes http.Handler, log *slog.Logger) http.Handler {
	return front(context.Background(), routes, log, bodyTimeout)
}

// front is what every request passes, whatever its route.
func front(serving context.Context, next http.Handler, log *slog.Logger, timeout time.Duration) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		start := time.Now()
		x, r := newExchange(serving, w, r, timeout)
		next.ServeHTTP(x, r)
		x.log(log, r, time.Since(start))
	})
}

func (l *Listener) checkHost(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if l.answersTo(r.Host) {
			next.ServeHTTP(w, r)
		} else {
			writeError(w, r, refuse(http.StatusForbidden, governor.CodeForbidden, "use the address that the server printed, or a name in its certificate", "this server does not answer to that host name"))
		}
	})
}

// answersTo keeps out a web page that has pointed its own name at our address.
// The port is not checked, so that a tunnel works; no page can reach a unix socket.
func (l *Listener) answersTo(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	addr, isTCP := l.listener.Addr().(*net.TCPAddr)
	if !isTCP || l.leaf != nil && l.leaf.VerifyHostname(name) == nil {
		return true
	}
	onLoopback := addr.IP.IsLoopback() || addr.IP.IsUnspecified()
	return onLoopback && (strings.EqualFold(name, "localhost") || net.ParseIP(name).IsLoopback())
}
