package server

import (
	"encoding/json"
	"errors"
	"net/http"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/server/wire"
)

// A statusError is a refusal whose HTTP status says more than its code does.
type statusError struct {
	status int
	err    *governor.Error
}

func (e *statusError) Error() string { return e.err.Error() }
func (e *statusError) Unwrap() error { return e.err }

func refuse(status int, code governor.Code, hint, format string, args ...any) error {
	return &statusError{status, failure.New(code, hint, format, args...)}
}

func statusOf(code governor.Code) int {
	switch code {
	case governor.CodeInvalid, governor.CodeMissing, governor.CodeNotEmpty, governor.CodeExists:
		return http.StatusBadRequest
	case governor.CodeTooLarge:
		return http.StatusRequestEntityTooLarge
	case governor.CodeOutsideRoot, governor.CodeProtected, governor.CodeDenied, governor.CodeForbidden:
		return http.StatusForbidden
	case governor.CodeStale, governor.CodeExpired, governor.CodeDecided, governor.CodeConflict:
		return http.StatusConflict
	case governor.CodeNotFound:
		return http.StatusNotFound
	case governor.CodeBusy:
		return http.StatusServiceUnavailable
	}
	return http.StatusInternalServerError
}

func writeError(w http.ResponseWriter, r *http.Request, err error) {
	x := exchangeOf(r.Context())
	if x.body.refusal != nil {
		err = x.body.refusal // whoever was reading reports only that its input broke off
	}
	hidden := errors.Is(err, governor.ErrForbidden) || errors.Is(err, governor.ErrNotFound)
	if _, exact := errors.AsType[*statusError](err); hidden && !exact && r.PathValue("id") != "" {
		err = errNoSuchRequest(r.PathValue("id"))
	}
	e, ok := errors.AsType[*governor.Error](err)
	if !ok {
		e = failure.New(governor.CodeFailed, "try again", "%v", err)
	}
	status := statusOf(e.Code)
	if exact, ok := errors.AsType[*statusError](err); ok {
		status = exact.status
	}
	switch status {
	case http.StatusUnauthorized:
		w.Header().Set("WWW-Authenticate", `Bearer realm="filegov"`)
	case http.StatusTooManyRequests:
		w.Header().Set("Retry-After", "60")
	}
	x.code = e.Code
	writeJSON(w, status, wire.Refusal{Error: e})
}

func setHeaders(w http.ResponseWriter, contentType string) {
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
}

func writeJSON[Body any](w http.ResponseWriter, status int, body Body) {
	setHeaders(w, "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the client has gone, and can ask again
}

func reply[Body any](c *call, body Body, err error) error {
	if err == nil {
		writeJSON(c.w, http.StatusOK, body)
	}
	return err
}
