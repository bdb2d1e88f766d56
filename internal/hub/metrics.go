package hub

import (
	"context"
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/filegov/filegov/internal/hub/protocol"
	"github.com/filegov/filegov/internal/hub/store"
)

// metrics need no token, so they hold counts, and no names.
type metrics struct {
	registry *prometheus.Registry
	events   prometheus.Counter
	results  *prometheus.CounterVec
	answers  *prometheus.HistogramVec
}

func newMetrics(s *store.Store) *metrics {
	m := &metrics{
		registry: prometheus.NewRegistry(),
		events:   prometheus.NewCounter(prometheus.CounterOpts{Name: "filegov_hub_events_total", Help: "Audit records that machines reported to this copy."}),
		results: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "filegov_hub_results_total", Help: "Results of decisions that machines reported to this copy.",
		}, []string{"refused"}),
		answers: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "filegov_hub_http_seconds", Help: "How long this copy took to answer, waits included.",
		}, []string{"route", "code"}),
	}
	m.registry.MustRegister(m.events, m.results, m.answers, fleetCollector{s},
		collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return m
}

func (m *metrics) count(r protocol.Report) {
	m.events.Add(float64(len(r.Events)))
	for _, result := range r.Results {
		m.results.WithLabelValues(strconv.FormatBool(result.Error != nil)).Inc()
	}
}

func (m *metrics) answered(route string, status int, took time.Duration) {
	m.answers.WithLabelValues(route, strconv.Itoa(status)).Observe(took.Seconds())
}

func (m *metrics) handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{MaxRequestsInFlight: 4})
}

// A fleetCollector reads the database at each scrape, so every copy gives the same figures.
type fleetCollector struct{ store *store.Store }

// Describe describes nothing, since what Collect gives depends on whether the database answers.
func (fleetCollector) Describe(chan<- *prometheus.Desc) {}

func (c fleetCollector) Collect(to chan<- prometheus.Metric) {
	gauge := func(name, help string, value float64) {
		to <- prometheus.MustNewConstMetric(prometheus.NewDesc("filegov_hub_"+name, help, nil, nil), prometheus.GaugeValue, value)
	}
	ctx, cancel := context.WithTimeout(context.Background(), healthTimeout)
	defer cancel()
	const upHelp = "Whether the database answers."
	n, err := c.store.Count(ctx)
	if err != nil {
		gauge("database_up", upHelp, 0)
		return
	}
	gauge("database_up", upHelp, 1)
	gauge("pending_requests", "Requests that wait for a decision.", float64(n.Pending))
	gauge("queued_decisions", "Decisions that their machines have yet to carry out.", float64(n.Queued))
	gauge("oldest_queued_seconds", "The age of the oldest of those.", n.OldestQueued)
	gauge("machines", "Machines that have a token.", float64(n.Machines))
	gauge("machines_away", "Those not heard from for a minute.", float64(n.Away))
	gauge("machines_gone_back", "Those whose log has gone back in time.", float64(n.WentBack))
}
