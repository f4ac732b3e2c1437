package projects

import (
	"context"

	"loadout/internal/access"
	"loadout/internal/model"
)

// BuildSecrets returns the values of an environment's build secrets, and records that the caller got them.
func (s *Service) BuildSecrets(
	ctx context.Context, caller *access.Caller, place model.Place,
) (build model.BuildSecrets, err error) {
	if caller.Request.DryRun {
		return build, model.Invalid("dryRun", "reading build secrets is always audited, so it has no dry run")
	}
	err = s.access.TaskChange(ctx, caller, func(change access.Change) error {
		return change.Do(ctx, access.Needs(place, model.ReadBuildSecrets), func(op *access.Operation) (err error) {
			build, err = s.readBuildSecrets(ctx, op, place)
			return err
		})
	})
	return build, err
}

func (s *Service) readBuildSecrets(
	ctx context.Context, op *access.Operation, place model.Place,
) (build model.BuildSecrets, err error) {
	if err := op.LockPlace(place); err != nil {
		return build, err
	}
	c, err := s.contextOf(ctx, op.Caller, place)
	if err != nil {
		return build, err
	}
	exposed, withheld := c.Exposed(model.ForBuild)
	if err := c.CheckDelivery("environment", nil, exposed); err != nil {
		return build, err
	}
	pins := make([]model.SecretPin, len(exposed))
	for i, secret := range exposed {
		pins[i] = secret.SecretPin
	}
	versions, err := op.SecretValues(ctx, pins)
	if err != nil {
		return build, err
	}
	op.Record(environmentSubject(place), "build", model.Change{Field: "secrets", After: pins})
	secrets, err := model.Deliver(exposed, versions)
	return model.BuildSecrets{Secrets: secrets, Withheld: withheld}, err
}
