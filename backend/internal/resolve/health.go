package resolve

import "loadout/internal/model"

// Failure is the health of one effective definition, with the credentials that it was given.
type Failure struct {
	Fingerprint string
	// UserID is set for a direct server that failed on the host from which that user launched.
	UserID string
	model.Health
}

// Failures holds those of one project, or of the platform, by the name of the server.
type Failures map[string][]Failure

// Health is the failures that count in a project.
type Health struct{ Project, Platform Failures }

// Knows reports whether any server of a name has a failure. Unlike a fingerprint, that costs nothing to find out.
func (h Health) Knows(name string) bool { return len(h.Project[name])+len(h.Platform[name]) > 0 }

// Latest returns the newest failure of a server's name that matches, or nil.
func (h Health) Latest(name string, matches func(Failure) bool) (latest *model.Health) {
	for _, failures := range [][]Failure{h.Project[name], h.Platform[name]} {
		for i, failure := range failures {
			if matches(failure) && (latest == nil || failure.FailedAt.After(latest.FailedAt)) {
				latest = &failures[i].Health
			}
		}
	}
	return latest
}

// Of returns a server's health as a user sees it, or nil if it is not failing. For a launch from another host,
// it does not count how a direct server fared on Loadout's own.
func (h Health) Of(server *model.ResolvedServer, userID string, onOtherHost bool) *model.Health {
	if !h.Knows(server.Name) {
		return nil
	}
	fingerprint, onlyOwn := server.Fingerprint(), onOtherHost && server.Delivery == model.Direct
	return h.Latest(server.Name, func(failure Failure) bool {
		return failure.Fingerprint == fingerprint && (failure.UserID == userID || failure.UserID == "" && !onlyOwn)
	})
}

// Warnings lists the failing servers of a snapshot, for the user who launches it.
func (h Health) Warnings(snapshot *model.Snapshot, userID string) (warnings []model.HealthWarning) {
	for i := range snapshot.Servers {
		server := &snapshot.Servers[i]
		if health := h.Of(server, userID, snapshot.OnOtherHost); health != nil {
			warning := model.HealthWarning{Ref: server.Ref, Required: server.Required, Health: *health}
			warnings = append(warnings, warning)
		}
	}
	return warnings
}
