package server

import (
	"net/http"
	"strings"

	"loadout/internal/api"
	"loadout/internal/gateway"
	"loadout/internal/tasks"
	"loadout/internal/web"
)

// mount gives the HTTP server its doors.
func (s *Server) mount(httpServer *http.Server) error {
	engine, err := api.New(s.apiOptions(web.Handler()))
	if err != nil {
		return err
	}
	proxy := gateway.New(s.tasks, s.transports, s.log)
	httpServer.RegisterOnShutdown(proxy.Close)
	// Not a ServeMux, which would answer some paths with a redirect.
	httpServer.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, tasks.GatewayPath) {
			proxy.ServeHTTP(w, r)
		} else {
			engine.ServeHTTP(w, r)
		}
	})
	return nil
}
