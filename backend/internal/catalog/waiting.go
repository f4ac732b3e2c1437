package catalog

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"loadout/internal/access"
	"loadout/internal/budget"
	"loadout/internal/model"
	"loadout/internal/resolve"
)

// An admin may launch in every project, and each can be large. So a page of what waits ends after some projects or
// some time, however little it has found.
const (
	waitingProjects = 100
	waitingTime     = time.Second
	// lastRef sorts after every ref.
	lastRef = "~"
)

// Waiting lists the refs that wait for the caller, in the environments where they may launch.
// Its cursor is a project that is done, or "project/environment/ref" for the last ref that was looked at.
func (s *Service) Waiting(
	ctx context.Context, caller *access.Caller, query model.PageQuery,
) (model.Page[model.Waiting], error) {
	w := &waitingSearch{service: s, caller: caller, query: query, matches: query.Matcher(), began: time.Now()}
	project, within, isMidway := strings.Cut(query.Cursor, "/")
	if isMidway {
		environment, ref, _ := strings.Cut(within, "/")
		if err := w.inProject(ctx, project, environment, ref); err != nil || w.isFull() {
			return w.page, err
		}
	}
	following := model.PageQuery{Cursor: model.Fold(project), Limit: waitingProjects}
	projects, err := caller.Data.Projects(ctx, caller.PlacesWith(model.CreateTasks), following)
	if err != nil {
		return w.page, err
	}
	for _, project := range projects.Items {
		if err := w.inProject(ctx, project.Name, "", ""); err != nil || w.isFull() {
			return w.page, err
		}
	}
	w.page.NextCursor = projects.NextCursor
	return w.page, nil
}

// waitingSearch fills one page.
type waitingSearch struct {
	service *Service
	caller  *access.Caller
	query   model.PageQuery
	matches func(string) bool
	began   time.Time
	page    model.Page[model.Waiting]
}

func (w *waitingSearch) isFull() bool { return w.page.NextCursor != "" }

// passed notes that a ref has been looked at, and ends the page there if it is time to.
func (w *waitingSearch) passed(place model.Place, ref string) {
	if len(w.page.Items) == w.query.Size() || time.Since(w.began) > waitingTime {
		w.page.NextCursor = place.Project + "/" + place.Environment + "/" + ref
	}
}

// inProject looks at what follows a ref of one of a project's environments. With neither, it looks at all.
func (w *waitingSearch) inProject(ctx context.Context, name, fromEnvironment, afterRef string) error {
	if !w.caller.Sees(model.Place{Project: name}) {
		return nil
	}
	c, err := w.service.Context(ctx, w.caller.Data, model.Place{Project: name}, w.caller.User.ID)
	if model.IsKind(err, model.KindNotFound) {
		return nil // It has been deleted meanwhile.
	} else if err != nil {
		return err
	}
	if err := budget.Claim(ctx, c.Project.Cost()); err != nil {
		return err
	}
	for _, environment := range slices.Sorted(maps.Keys(c.Project.Environments)) {
		place := model.Place{Project: name, Environment: environment}
		if environment < fromEnvironment || !w.caller.Can(model.CreateTasks, place) {
			continue
		}
		if environment > fromEnvironment {
			afterRef = ""
		}
		c.Environment = c.Project.Environments[environment]
		if c.SharedConnections, err = w.caller.Data.Connections(ctx, model.Owner{Place: place}); err != nil {
			return err
		}
		if w.inEnvironment(c, place, afterRef); w.isFull() {
			break
		}
	}
	return nil
}

func (w *waitingSearch) inEnvironment(c *resolve.Context, place model.Place, afterRef string) {
	wants := c.LedgerWants()
	for _, ref := range slices.Sorted(maps.Keys(wants)) {
		if ref <= afterRef || !w.matches(ref) {
			continue
		}
		entry := c.Resolve(*wants[ref])
		reasons := reasonsToAct(c, &entry)
		if slices.ContainsFunc(reasons, isSharedSignIn) && !w.caller.Can(model.ManageSecrets, place) {
			reasons = slices.DeleteFunc(reasons, isSharedSignIn)
		}
		if len(reasons) > 0 {
			w.page.Items = append(w.page.Items, model.Waiting{
				Project: place.Project, Environment: place.Environment, Required: entry.Required,
				Omission: model.Omission{Ref: entry.Ref, Reasons: reasons},
			})
		}
		if w.passed(place, ref); w.isFull() {
			return
		}
	}
	if afterRef != lastRef { // Or a slow page could end where it began.
		w.passed(place, lastRef)
	}
}

// isSharedSignIn reports whether a reason is one that takes environments:secrets to mend.
func isSharedSignIn(reason model.Reason) bool {
	return reason.Code == model.SignInRequired && reason.Subject == string(model.SharedAccount)
}

// reasonsToAct returns the personal values and the sign-in that a ref waits for.
func reasonsToAct(c *resolve.Context, entry *model.LedgerEntry) []model.Reason {
	isDisabled := func(reason model.Reason) bool { return reason.Code == model.TargetDisabled }
	if entry.Server == nil || slices.ContainsFunc(entry.Reasons, isDisabled) {
		return nil
	}
	own, oauth := resolve.OwnValueReasons(entry), entry.Server.OAuth
	takesAnother := func(reason model.Reason) bool { return preventsSignIn(reason) && !slices.Contains(own, reason) }
	switch {
	case !oauth.NeedsSignIn(),
		entry.Connection != nil && entry.Connection.Status == model.Connected,
		slices.ContainsFunc(entry.Reasons, takesAnother):
		return own
	default:
		return append(own, c.SignInReason(entry.Server, entry.Connection))
	}
}
