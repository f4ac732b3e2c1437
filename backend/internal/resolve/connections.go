package resolve

import (
	"fmt"

	"loadout/internal/model"
)

// Connections holds one owner's by ID.
type Connections map[string]*model.OAuthConnection

// Person is what a user brings to every project.
type Person struct {
	Connections Connections
	Values      Values
	// Delegations holds the projects in which a launch by someone else may use these.
	Delegations map[string]bool
}

// IsEmpty reports whether the person gets the same as everyone who has nothing of their own.
func (p Person) IsEmpty() bool { return len(p.Connections)+len(p.Values)+len(p.Delegations) == 0 }

// OnBehalf returns the context of a launch that someone else makes for its user.
func (c Context) OnBehalf() Context {
	if c.undelegated = !c.Person.Delegations[c.Project.Name]; c.undelegated {
		c.Person = Person{}
	}
	return c
}

// OwnerOf returns whose connection a server that needs a sign-in would use.
func (c *Context) OwnerOf(oauth *model.OAuth) model.Owner {
	if oauth.Account == model.SharedAccount {
		return model.Owner{Place: model.Place{Project: c.Project.Name, Environment: c.Environment.Name}}
	}
	return model.Owner{UserID: c.UserID}
}

// pinConnection fixes whose sign-in the server uses.
func (c *Context) pinConnection(e *Effective) {
	server := &e.Server
	if !server.OAuth.NeedsSignIn() {
		return
	}
	server.ConnectionID = c.OwnerOf(server.OAuth).ConnectionID(server.ConnectionKey())
	if server.OAuth.Account == model.SharedAccount {
		e.Connection = c.SharedConnections[server.ConnectionID]
	} else {
		e.Connection = c.Person.Connections[server.ConnectionID]
	}
	if e.Connection == nil || e.Connection.Status == model.ConnectionExpired {
		e.addReason(c.SignInReason(server, e.Connection))
	}
}

// SignInReason says why someone has to connect to a server. Its connection may be nil.
func (c *Context) SignInReason(server *model.ResolvedServer, connection *model.OAuthConnection) model.Reason {
	command := c.place().CommandOn("connect", server.Ref)
	reason := model.Reason{
		Code:    model.SignInRequired,
		Subject: string(server.OAuth.Account),
		Message: fmt.Sprintf("It needs a sign-in to %s.", model.Origin(server.URL)),
		Remedy:  fmt.Sprintf("Press Connect under My connections, or run %s.", command),
		Fix:     model.Fix{Advice: "Connect your account.", Command: command},
	}
	switch isShared := server.OAuth.Account == model.SharedAccount; {
	case isShared && c.Environment.Name == "":
		reason.Message = "A shared account is connected in each environment that uses it."
		reason.Remedy = "Open the server from a project, and press Connect there."
		reason.Fix = model.Fix{
			Advice: "Connect in a project.", Command: model.Command("connect", server.Ref, "-p", "PROJECT"),
		}
	case isShared:
		reason.Message = fmt.Sprintf("The environment %s is not connected to %s.",
			c.Environment.Name, model.Origin(server.URL))
		reason.Remedy = fmt.Sprintf("Ask someone with environments:secrets to press Connect, or to run %s.", command)
		reason.Fix.Advice = "Someone with environments:secrets can sign in for it."
	case c.undelegated:
		// Whether they have a connection is not the launcher's to know.
		reason.Message = fmt.Sprintf("This user has not let launches on their behalf in %s use their connections.",
			c.Project.Name)
		reason.Remedy = "They can allow the project, and connect, under My connections."
		reason.Fix = model.Fix{
			Advice:  fmt.Sprintf("They can connect, with %s, and allow the project.", command),
			Command: model.Command("projects delegate", c.Project.Name),
		}
	}
	if connection != nil {
		reason.Message = connection.Message
	}
	return reason
}
