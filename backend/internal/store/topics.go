package store

import "loadout/internal/model"

// Topic names a part of the data that caches depend on. Each is as narrow as a write can be, so that a write
// empties no cache entry that it has not made stale.
type Topic string

const (
	// RolesTopic covers the roles that admins have defined.
	RolesTopic Topic = "roles"
	// IdentitiesTopic covers the identities of all service users.
	IdentitiesTopic Topic = "identities"
	// platformTopic covers platform servers and agent profiles.
	platformTopic Topic = "platform"
	// namesTopic covers the names of users, teams, roles and projects, but not their removal.
	namesTopic Topic = "names"
	// snapshotsTopic covers the removal of snapshots.
	snapshotsTopic Topic = "snapshots"
)

// UserTopic covers a user, and the grants that reach them directly or through a team.
func UserTopic(email string) Topic { return Topic("user/" + email) }

// TokenTopic covers the end of the API token or sign-in that has a hash.
func TokenTopic(hash string) Topic { return Topic("token/" + hash) }

// TaskTopic covers a task's status and expiry.
func TaskTopic(id string) Topic { return Topic("task/" + id) }

// DriftTopic covers the changes seen in the pinned tools of one effective definition.
func DriftTopic(fingerprint string) Topic { return Topic("drift/" + fingerprint) }

// OwnerTopic covers the connections of a user or an environment, but not their tokens.
// A user's also covers all else that they bring to every project.
func OwnerTopic(owner model.Owner) Topic {
	return Topic("owner/" + owner.UserID + "/" + owner.Project + "/" + owner.Environment)
}

// ConnectionTopic covers one connection, with its tokens.
func ConnectionTopic(id string) Topic { return Topic("connection/" + id) }

// packageTopic covers a package's versions and the trust of its templates.
func packageTopic(name string) Topic { return Topic("package/" + name) }

// projectTopic covers a project's configuration, which includes the packages that it has attached.
func projectTopic(project string) Topic { return Topic("project/" + project) }

// configTopic covers the configuration of a project or, with none, of the platform.
func configTopic(project string) Topic {
	if project == "" {
		return platformTopic
	}
	return projectTopic(project)
}

// testsTopic covers the test results of a project or, with none, of the platform.
func testsTopic(project string) Topic { return Topic("tests/" + project) }

// healthTopic covers the failures of servers in a project or, with none, in the catalog.
func healthTopic(project string) Topic { return Topic("health/" + project) }

// LedgerTopics covers all that a user's ledger rests on, but for the results of tests.
func LedgerTopics(place model.Place, userID string) []Topic {
	return append(PlanTopics(place, userID), healthTopic(""), healthTopic(place.Project))
}

// PlanTopics covers everything that can change what a launch gives.
// The user's ID is empty for a plan that rests on nothing of theirs.
func PlanTopics(place model.Place, userID string) []Topic {
	return []Topic{
		platformTopic, projectTopic(place.Project),
		OwnerTopic(model.Owner{Place: place}), OwnerTopic(model.Owner{UserID: userID}),
	}
}
