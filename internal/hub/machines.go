package hub

import (
	"context"
	"io"
	"net/http"

	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/hub/protocol"
	"github.com/filegov/filegov/internal/server"
	"github.com/filegov/filegov/internal/server/tokens"
)

// machineRoutes are those of package protocol.
func (h *hub) machineRoutes() []server.Route {
	return []server.Route{
		machineRoute(protocol.RouteHello, func(r *http.Request, who tokens.Identity) (protocol.Standing, error) {
			return h.Store.Hello(r.Context(), who)
		}),
		machineRoute(protocol.RouteReport, h.report),
		machineRoute(protocol.RouteWait, func(r *http.Request, who tokens.Identity) (bool, error) {
			return h.Store.AwaitOrders(r.Context(), who, protocol.Wait)
		}),
		machineRoute(protocol.RouteTake, func(r *http.Request, who tokens.Identity) ([]protocol.Order, error) {
			return h.Store.Take(r.Context(), who)
		}),
		machineRoute(protocol.RouteLeave, func(r *http.Request, who tokens.Identity) (bool, error) {
			return true, h.Store.Leave(r.Context(), who)
		}),
	}
}

func machineRoute[Answer any](path string, answer func(*http.Request, tokens.Identity) (Answer, error)) server.Route {
	return server.Route{Pattern: "POST " + path, Role: tokens.Machine, Handle: func(w http.ResponseWriter, r *http.Request, who tokens.Identity) error {
		body, err := answer(r, who)
		if err != nil {
			return err
		}
		w.Header().Set("Content-Type", protocol.ContentType)
		_, _ = w.Write(protocol.Encode(body)) // the machine has gone, and will ask again
		return nil
	}}
}

func (h *hub) report(r *http.Request, who tokens.Identity) (protocol.Receipt, error) {
	body, err := io.ReadAll(io.LimitReader(r.Body, protocol.MaxReportBytes+1))
	if err != nil {
		return protocol.Receipt{}, failure.Invalid("send it again", "cannot read the report: %v", err)
	}
	report, err := protocol.ReadReport(body, who.Org)
	if err != nil {
		return protocol.Receipt{}, err
	}
	receipt, err := h.Store.Report(context.WithoutCancel(r.Context()), who, report)
	if err != nil || !receipt.Taken {
		return receipt, err
	}
	h.metrics.count(report)
	if report.StartsOver() {
		h.Log.Warn("a machine's log has gone back in time", "machine", who.Name, "org", who.Org)
	}
	if len(receipt.Foreign) > 0 {
		h.Log.Warn("a machine reported another's requests, which were left out", "machine", who.Name, "org", who.Org, "requests", len(receipt.Foreign))
	}
	return receipt, nil
}
