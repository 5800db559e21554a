package worker

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// metrics has series only for the clusters that this replica owns.
type metrics struct {
	timeToReady *prometheus.HistogramVec
	queueDepth  *prometheus.GaugeVec
	clusterUp   *prometheus.GaugeVec
}

func newMetrics(registerer prometheus.Registerer) *metrics {
	with := promauto.With(registerer)
	return &metrics{
		timeToReady: with.NewHistogramVec(prometheus.HistogramOpts{
			Name: "portico_time_to_ready_seconds", Help: "Time from a revision's approval to its first being ready.",
			Buckets: []float64{0.1, 0.5, 1, 2.5, 5, 15, 30, 60, 120, 300, 600, 1800, 3600},
		}, []string{"cluster", "provider"}),
		queueDepth: with.NewGaugeVec(prometheus.GaugeOpts{
			Name: "portico_queue_depth", Help: "Endpoints waiting for their turn on a cluster that this replica owns.",
		}, []string{"cluster"}),
		clusterUp: with.NewGaugeVec(prometheus.GaugeOpts{
			Name: "portico_cluster_up", Help: "1 while a cluster that this replica owns answers and is watched, else 0.",
		}, []string{"cluster"}),
	}
}

func (m *metrics) forget(cluster string) {
	m.queueDepth.DeleteLabelValues(cluster)
	m.clusterUp.DeleteLabelValues(cluster)
}
