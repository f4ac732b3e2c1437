package client

import (
	"context"
	"net/http"

	"loadout/internal/model"
)

// Collection is the things of one kind in one place. They are read as a T, and written as a Spec.
type Collection[T, Spec any] struct {
	client *Client
	path   string
	filter map[string]string
}

// List returns all of the things.
func (c Collection[T, Spec]) List(ctx context.Context) ([]T, error) {
	return list[T](ctx, c.client, c.path, parameters(c.filter), 0)
}

// Get returns one thing.
func (c Collection[T, Spec]) Get(ctx context.Context, name string) (*T, error) {
	return call[T](ctx, c.client, http.MethodGet, c.path+route(name), nil)
}

// Create returns the write that adds a thing.
func (c Collection[T, Spec]) Create(spec Spec) Write[T] {
	return NewWrite[T](c.client, http.MethodPost, c.path, spec)
}

// Put returns the write that replaces a thing.
func (c Collection[T, Spec]) Put(name string, spec Spec) Write[T] {
	return NewWrite[T](c.client, http.MethodPut, c.path+route(name), spec)
}

// Delete returns the write that removes a thing.
func (c Collection[T, Spec]) Delete(name string) Write[Nothing] {
	return NewWrite[Nothing](c.client, http.MethodDelete, c.path+route(name), nil)
}

// Projects returns the projects that the caller can see.
func Projects(c *Client) Collection[model.Project, model.ProjectSpec] {
	return Collection[model.Project, model.ProjectSpec]{client: c, path: "/projects"}
}

// Environments returns a project's environments.
func Environments(c *Client, project string) Collection[model.Environment, model.EnvironmentSpec] {
	path := route("projects", project, "environments")
	return Collection[model.Environment, model.EnvironmentSpec]{client: c, path: path}
}

// Bindings returns a project's bindings, by ref.
func Bindings(c *Client, project string) Collection[model.Binding, model.BindingSpec] {
	return Collection[model.Binding, model.BindingSpec]{client: c, path: route("projects", project, "bindings")}
}

// Attachments returns the packages that a project uses, by name.
func Attachments(c *Client, project string) Collection[model.Attachment, model.AttachmentSpec] {
	return Collection[model.Attachment, model.AttachmentSpec]{client: c, path: route("projects", project, "packages")}
}

// Servers returns the servers of one scope.
func Servers(c *Client, home model.Home) Collection[model.Server, model.ServerSpec] {
	return Collection[model.Server, model.ServerSpec]{client: c, path: serversRoute(home)}
}

// Trust returns the write that approves the definition with the request's digest.
func Trust(c *Client, home model.Home, name string, request model.TrustRequest) Write[model.Server] {
	return NewWrite[model.Server](c, http.MethodPut, serverRoute(home, name)+"/trust", request)
}

// Distrust returns the write that withdraws a server's trust.
func Distrust(c *Client, home model.Home, name string) Write[Nothing] {
	return NewWrite[Nothing](c, http.MethodDelete, serverRoute(home, name)+"/trust", nil)
}

// Secrets returns an environment's secrets.
func Secrets(c *Client, place model.Place) Collection[model.Secret, model.SecretInput] {
	return Collection[model.Secret, model.SecretInput]{client: c, path: environmentRoute(place) + "/secrets"}
}

// PutPersonal returns the write that sets the caller's own value of an environment's secret.
func PutPersonal(c *Client, place model.Place, name string, input model.PersonalInput) Write[model.Secret] {
	return NewWrite[model.Secret](c, http.MethodPut, personalRoute(place, name), input)
}

// DeletePersonal returns the write that removes it.
func DeletePersonal(c *Client, place model.Place, name string) Write[Nothing] {
	return NewWrite[Nothing](c, http.MethodDelete, personalRoute(place, name), nil)
}

func personalRoute(place model.Place, name string) string {
	return environmentRoute(place) + route("secrets", name, "personal")
}

// OwnValues returns the caller's values for all projects. Its list also has those for one environment.
func OwnValues(c *Client) Collection[model.PersonalValue, model.PersonalValueInput] {
	return Collection[model.PersonalValue, model.PersonalValueInput]{client: c, path: "/me/secrets"}
}

// Delegations returns the projects in which launches on the caller's behalf may act as them. Its Spec is nil.
func Delegations(c *Client) Collection[model.Delegation, any] {
	return Collection[model.Delegation, any]{client: c, path: "/me/delegations"}
}

// Users returns the users, by ID. Its list keeps those that a search finds, or all if that is empty.
func Users(c *Client, search string) Collection[model.User, model.UserSpec] {
	return Collection[model.User, model.UserSpec]{c, "/users", map[string]string{"q": search}}
}

// UserAccess returns a user's teams, and what disabling them would end.
func (c *Client) UserAccess(ctx context.Context, id string) (*model.UserAccess, error) {
	return call[model.UserAccess](ctx, c, http.MethodGet, route("users", id, "access"), nil)
}

// Roles returns the roles.
func Roles(c *Client) Collection[model.Role, model.RoleSpec] {
	return Collection[model.Role, model.RoleSpec]{client: c, path: "/roles"}
}

// Grants returns the grants, by ID.
func Grants(c *Client, filter model.GrantFilter) Collection[model.Grant, model.GrantSpec] {
	query := map[string]string{
		"project": filter.Project, "user": filter.User, "team": filter.Team, "holder": filter.Holder,
	}
	return Collection[model.Grant, model.GrantSpec]{c, "/grants", query}
}

// Tokens returns API tokens, by ID. With a user's ID it lists and creates theirs, and otherwise the caller's.
func Tokens(c *Client, userID string) Collection[model.Token, model.TokenSpec] {
	path := "/tokens"
	if userID != "" {
		path = route("users", userID, "tokens")
	}
	return Collection[model.Token, model.TokenSpec]{client: c, path: path}
}

func serversRoute(home model.Home) string {
	switch home.Scope {
	case model.EnvironmentScope:
		return environmentRoute(home.Place()) + "/mcp-servers"
	case model.ProjectScope:
		return route("projects", home.Project, "mcp-servers")
	case model.PackageScope:
		return route("packages", home.Package, "versions", home.Version, "mcp-servers")
	default:
		return "/mcp-servers"
	}
}
