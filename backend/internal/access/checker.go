package access

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"loadout/internal/model"
	"loadout/internal/sso"
	"loadout/internal/store"
)

const (
	// standingTTL is how long the provider's word on a person lasts.
	standingTTL = 7 * 24 * time.Hour
	// checkInterval leaves room for retries within the hour, and is half of Keycloak's default idle time.
	checkInterval = 15 * time.Minute
	retryInterval = 5 * time.Minute
	// maxFailedChecks is how many checks in a row must tell nothing before a person who has a refresh token can lapse.
	maxFailedChecks = 12

	// checkTimeout is well within checkClaim, so a replica that wakes from a pause sends no token that is spent.
	checkTimeout   = 30 * time.Second
	checkClaim     = 2 * time.Minute
	parallelChecks = 4
)

// Checker asks the identity provider whether people are still there, and suspends those who are not.
// Replicas share the work.
type Checker struct {
	*Service
	provider *sso.Provider
	log      *slog.Logger
}

// NewChecker returns the checker for a provider.
func (s *Service) NewChecker(provider *sso.Provider, log *slog.Logger) *Checker {
	return &Checker{s, provider, log}
}

// CheckDue checks everyone whose turn has come. When ctx ends it finishes those in flight, whose tokens would be lost.
func (c *Checker) CheckDue(ctx context.Context) error {
	var checks errgroup.Group
	slots := semaphore.NewWeighted(parallelChecks)
	for slots.Acquire(ctx, 1) == nil {
		timeout := time.Now().Add(checkTimeout)
		ctx := context.WithoutCancel(ctx)
		claimed, err := c.store.ClaimStanding(ctx, checkClaim)
		if claimed == nil {
			return errors.Join(err, checks.Wait())
		}
		checks.Go(func() error {
			defer slots.Release(1)
			if err := c.check(ctx, claimed, timeout); !errors.Is(err, store.ErrOvertaken) {
				return err
			}
			return nil
		})
	}
	return checks.Wait()
}

// check ends the claim on a standing with whatever the provider has said by the timeout.
func (c *Checker) check(ctx context.Context, claimed *store.Standing, timeout time.Time) error {
	asking, cancel := context.WithDeadline(ctx, timeout)
	defer cancel()
	if claimed.RefreshToken == "" {
		return c.checkDeadline(ctx, asking, claimed)
	}
	refreshed, err := c.provider.Refresh(asking, claimed.RefreshToken, claimed.InDoubt)
	if err == nil {
		return c.keep(ctx, asking, claimed, refreshed)
	}
	c.log.Warn("the identity provider did not confirm a person", "userId", claimed.UserID, "error", err)
	switch {
	case errors.Is(err, sso.ErrRefused):
		if err := c.suspend(ctx, claimed, model.SuspensionRefused); err != nil {
			// A claim that was left would pass for a lost reply, and excuse the next refusal.
			return errors.Join(err, c.retry(ctx, claimed))
		}
		return nil
	case errors.Is(err, sso.ErrUnusable):
		return c.awaitSignIn(ctx, claimed)
	}
	claimed.InDoubt = claimed.InDoubt || errors.Is(err, sso.ErrReplyLost)
	if claimed.Failures++; claimed.Failures >= maxFailedChecks && isOverdue(claimed) {
		// Dex, for one, reports a person who has left as an error of its own.
		return c.lapse(ctx, asking, claimed)
	}
	return c.retry(ctx, claimed)
}

// checkDeadline is the check of a person who has no refresh token.
func (c *Checker) checkDeadline(ctx, asking context.Context, claimed *store.Standing) error {
	if isOverdue(claimed) {
		return c.lapse(ctx, asking, claimed)
	}
	return c.awaitSignIn(ctx, claimed)
}

func isOverdue(c *store.Standing) bool {
	return c.Deadline != nil && !model.Now().Before(*c.Deadline)
}

// awaitSignIn leaves a person alone until their deadline. One who has none yet gets the full time.
func (c *Checker) awaitSignIn(ctx context.Context, claimed *store.Standing) error {
	return c.store.UpdateClaimed(ctx, claimed, func(current *store.Standing) {
		current.Deadline = cmp.Or(current.Deadline, new(model.Now().Add(standingTTL)))
		schedule(current, sso.Offline{}, model.Now())
	})
}

// lapse suspends a person whose deadline has passed, unless they could not sign in now if they tried.
func (c *Checker) lapse(ctx, asking context.Context, claimed *store.Standing) error {
	if err := c.provider.Ready(asking); err != nil {
		c.log.Warn("a suspension waits for the identity provider", "userId", claimed.UserID, "error", err)
		claimed.Failures = 0
		return c.retry(ctx, claimed)
	}
	return c.suspend(ctx, claimed, model.SuspensionLapsed)
}

func (c *Checker) retry(ctx context.Context, claimed *store.Standing) error {
	return c.store.UpdateClaimed(ctx, claimed, func(current *store.Standing) {
		current.InDoubt, current.Failures = claimed.InDoubt, claimed.Failures
		current.Claim, current.CheckAt = "", new(model.Now().Add(retryInterval))
	})
}

// keep stores a refresh, and follows the groups that it reports.
func (c *Checker) keep(ctx, asking context.Context, claimed *store.Standing, refreshed sso.Refreshed) error {
	// The old token may be spent, so the new one is stored before anything else can go wrong.
	now := model.Now()
	err := c.store.UpdateClaimed(ctx, claimed, func(current *store.Standing) {
		markVouchedFor(current, now)
		schedule(current, refreshed.Offline, now)
	})
	if err != nil {
		return err
	}
	if needed, err := c.store.HasGroupTeams(ctx); !needed {
		return err
	}
	groups, groupsErr := c.provider.Groups(asking, refreshed)
	if groupsErr == nil {
		err = c.followRefreshedGroups(ctx, claimed, now, groups)
	} else {
		err = c.awaitGroups(ctx, claimed, now)
	}
	if err = errors.Join(groupsErr, err); err != nil && !errors.Is(err, store.ErrOvertaken) {
		c.log.Warn("a person's teams could not follow their groups",
			"userId", claimed.UserID, "code", sso.FailureCode(err), "error", err)
	}
	return nil
}

// awaitGroups ends a check that left a person's groups unknown. If teams rest on them, their deadline is not renewed,
// and they lose those teams when it passes: they may have been taken out of a group meanwhile.
func (c *Checker) awaitGroups(ctx context.Context, claimed *store.Standing, confirmedAt time.Time) error {
	account, err := claimedAccount(ctx, c.store.Reader, claimed)
	if err != nil {
		return err
	}
	if held, err := hasTeamsByGroup(ctx, c.store.Reader, account.Email); !held {
		return err
	}
	claimed.Failures++
	// If their groups are already forgotten, an earlier attempt to end the teams has failed.
	if claimed.Failures >= maxFailedChecks && isOverdue(claimed) || len(claimed.Groups) == 0 {
		return c.followRefreshedGroups(ctx, claimed, confirmedAt, nil,
			model.Change{Field: "reason", After: sso.GroupsUnknown})
	}
	return c.store.UpdateConfirmed(ctx, claimed.UserID, confirmedAt, func(current *store.Standing) {
		current.Deadline, current.Failures = cmp.Or(claimed.Deadline, current.Deadline), claimed.Failures
	})
}

// followRefreshedGroups brings a person's teams in line with the groups that they were confirmed with at a time.
func (c *Checker) followRefreshedGroups(
	ctx context.Context, claimed *store.Standing, confirmedAt time.Time, groups []string, why ...model.Change,
) error {
	if groups = model.SortedSet(groups); !slices.Equal(groups, claimed.Groups) {
		setGroups := func(current *store.Standing) { current.Groups = groups }
		if err := c.store.UpdateConfirmed(ctx, claimed.UserID, confirmedAt, setGroups); err != nil {
			return err
		}
	}
	account, err := claimedAccount(ctx, c.store.Reader, claimed)
	if err != nil {
		return err
	}
	if moves, err := groupMoves(ctx, c.store.Reader, account.Email, groups); len(moves) == 0 {
		return err
	}
	return c.ChangeAs(ctx, System, store.Configuration, func(op *Operation) error {
		current, err := op.LockStanding(account.ID) // A sign-in may have brought newer groups.
		if err != nil {
			return err
		}
		return op.followGroups(ctx, account.Email, current.Groups, why...)
	})
}

// markVouchedFor notes that the provider has just vouched for a person.
func markVouchedFor(c *store.Standing, now time.Time) {
	c.ConfirmedAt, c.Deadline = &now, new(now.Add(standingTTL))
}

// schedule gives a standing a new refresh token, or none, and its next check. It overtakes any check under way.
func schedule(c *store.Standing, offline sso.Offline, now time.Time) {
	c.RefreshToken, c.Claim, c.InDoubt, c.Failures = offline.Token, "", false, 0
	switch {
	case offline.Token == "":
		c.CheckAt = c.Deadline
	case offline.ExpiresAt.IsZero():
		c.CheckAt = new(now.Add(checkInterval))
	default:
		// Using a short-lived token in time is what keeps it alive.
		c.CheckAt = new(now.Add(min(checkInterval, max(time.Minute, offline.ExpiresAt.Sub(now)/2))))
	}
}
