package resolve_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
	"loadout/internal/resolve"
)

// signedIn returns a world that requires the server "a", which has OAuth.
func signedIn(oauth model.OAuth) world {
	w, spec := newWorld(), remote("a")
	spec.OAuth = &oauth
	w.add(model.ProjectScope, spec)
	w.Environment.Required = []string{"a"}
	return w
}

func connectedAs(c resolve.Context, status model.ConnectionStatus) resolve.Connections {
	id := c.Resolve(resolve.Want{Ref: "a"}).Server.ConnectionID
	return resolve.Connections{id: {ID: id, Status: status, Message: "The provider ended it."}}
}

func obstaclesOf(c resolve.Context) []model.Reason { return c.Resolve(resolve.Want{Ref: "a"}).Reasons }

func TestAPersonalAccountIsReadyOnlyForThePersonWhoConnected(t *testing.T) {
	me := *signedIn(model.OAuth{}).Context
	require.Len(t, obstaclesOf(me), 1)
	assert.Equal(t, model.SignInRequired, obstaclesOf(me)[0].Code)

	me.Person.Connections = connectedAs(me, model.NeedsScope)
	assert.Empty(t, obstaclesOf(me))

	other := me
	other.UserID, other.SharedConnections = "other", me.Person.Connections
	assert.Len(t, obstaclesOf(other), 1)

	me.Person.Connections = connectedAs(me, model.ConnectionExpired)
	assert.Equal(t, "The provider ended it.", obstaclesOf(me)[0].Message)
}

func TestALauncherLearnsNothingOfConnectionsWhereTheyAreNotAllowed(t *testing.T) {
	w := signedIn(model.OAuth{})
	w.Project.Name = "shop"
	without := w.OnBehalf()
	w.Person = resolve.Person{Connections: connectedAs(*w.Context, model.Connected), Delegations: map[string]bool{"blog": true}}
	with := w.OnBehalf()
	require.NotEmpty(t, obstaclesOf(with))
	assert.Equal(t, without.Resolve(resolve.Want{Ref: "a"}), with.Resolve(resolve.Want{Ref: "a"}))

	w.Person.Delegations["shop"] = true
	assert.Empty(t, obstaclesOf(w.OnBehalf()))
}

func TestASharedAccountServesItsEnvironmentAlone(t *testing.T) {
	w := signedIn(model.OAuth{Account: model.SharedAccount})
	w.SharedConnections = connectedAs(*w.Context, model.Connected)
	w.UserID = "other"
	assert.Empty(t, obstaclesOf(w.OnBehalf()))

	w.Environment.Name = "staging"
	assert.Len(t, obstaclesOf(*w.Context), 1)
}

func TestAPreviewOfAnUntrustedTemplateDoesNotShowASharedConnection(t *testing.T) {
	w, spec := newWorld(), remote("a")
	spec.OAuth = &model.OAuth{Account: model.SharedAccount}
	template := w.add(model.PackageScope, spec)
	w.SharedConnections = connectedAs(*w.Context, model.Connected)

	template.Trusted = false
	assert.Nil(t, w.Preview(resolve.Want{Ref: "a"}).Connection)
	template.Trusted = true
	assert.NotNil(t, w.Preview(resolve.Want{Ref: "a"}).Connection)
}

func TestAChangeThatEndsEveryonesSignInIsTold(t *testing.T) {
	before := signedIn(model.OAuth{})
	assert.Empty(t, compare(before, signedIn(model.OAuth{}))[0].Refusals())

	change := compare(before, signedIn(model.OAuth{Scopes: []string{"write"}}))[0]
	require.Len(t, change.Refusals(), 1)
	assert.Equal(t, "Every launch by someone who has not connected needs a.", change.Refusals()[0].Message)
	assert.Empty(t, change.Withdrawals(), "running tasks keep their connection")

	disabled := signedIn(model.OAuth{})
	disabled.Project.Servers.Get("a").Enabled = new(false)
	require.Len(t, compare(before, disabled)[0].Refusals(), 1, "that nobody need have connected hides no other obstacle")
}
