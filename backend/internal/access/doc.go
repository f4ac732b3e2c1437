// Package access knows who a caller is and what they may do, and is the gate for every write. It also has the use
// cases of users, credentials, teams, roles, grants and the audit log.
//
// # Callers
//
// Every use case is given its [Caller]. One that reads asks the caller for a permission, and then queries the
// caller's Data. Casbin decides each permission, by the model in policy.go.
//
// # Changes
//
// A use case that writes is an operation on a [Change]. It names the [Rule] that allows it, and works through the
// [Operation] that it gets in return. Whoever opens the change decides which operations it has:
//
//	err := gate.Change(ctx, caller, func(change access.Change) error {
//		if _, err := projects.PutSecret(ctx, change, place, "token", secret); err != nil {
//			return err
//		}
//		_, err := catalog.UpdateServer(ctx, change.IfMatch(`"42"`), home, "github", spec)
//		return err
//	})
//
// Each operation is authorized, has its own precondition, sees what those before it wrote, and must record an audit
// event or say that it changed nothing. They commit together or not at all.
package access
