package server

import (
	"net/http"

	"loadout/internal/api"
	"loadout/internal/web"
)

// mount gives the HTTP server its doors.
func (s *Server) mount(httpServer *http.Server) error {
	engine, err := api.New(s.apiOptions(web.Handler()))
	httpServer.Handler = engine
	return err
}
