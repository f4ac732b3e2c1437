package api

import (
	"net/http"

	"loadout/internal/model"
)

// operatorRoutes lists the routes outside BasePath, for load balancers and Prometheus.
func (a *api) operatorRoutes() []route {
	return []route{
		get("/healthz", a.getHealth).openTo(public).withForeignQuery(),
		get("/readyz", a.getReplicaReadiness).openTo(public).withForeignQuery(),
		get("/metrics", a.getMetrics).withStatus(http.StatusOK).withForeignQuery(),
	}
}

type health struct {
	Status string `json:"status"`
}

var healthy = health{Status: "ok"}

func (a *api) getHealth(*request) (health, error) { return healthy, nil }

func (a *api) getReplicaReadiness(r *request) (health, error) { return healthy, a.Ready(r.ctx) }

// getMetrics writes its own reply, which is not JSON.
func (a *api) getMetrics(r *request) (none, error) {
	if err := r.caller.Require(model.Installation, model.ViewAudit); err != nil {
		return none{}, err
	}
	a.Metrics.ServeHTTP(r.Writer, r.Request)
	return none{}, nil
}
