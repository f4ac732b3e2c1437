package api_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/stretchr/testify/assert"

	"loadout/internal/model"
	"loadout/internal/servertest"
)

// The callers of the table. The built-in roles are held on the project shop, and admin on the installation.
const (
	anonymous = "anonymous"
	taskToken = "task token"
	nobody    = "no grants"
	outsider  = "owner of another project"
	mcpOnly   = "only environments:mcp-servers"
)

var (
	admins        = []string{"admin"}
	owners        = append([]string{"project-owner"}, admins...)
	projectAdmins = append([]string{"project-admin"}, owners...)
	envAdmins     = append([]string{"environment-admin"}, projectAdmins...)
	developers    = append([]string{"developer", "launcher"}, envAdmins...)
	viewers       = append([]string{"viewer"}, developers...)
	members       = append([]string{mcpOnly}, viewers...)
	granted       = append([]string{outsider}, members...)
	signedIn      = append([]string{nobody}, granted...)
	everyone      = append([]string{anonymous, taskToken}, signedIn...)
)

// rule says who gets through a route. Of the other users, those in knowing get 403 and the rest 404.
type rule struct {
	allowed, knowing []string
	body             any
	// status is what those who are allowed get, if not a success.
	status int
}

func accessTable(f *fixture) map[string]rule {
	const (
		p = "/projects/{project}"
		e = p + "/environments/{environment}"
		v = "/packages/{package}/versions/{version}"
	)
	installation := func(body any) rule { return rule{allowed: admins, knowing: signedIn, body: body} }
	inProject := func(allowed []string, body any) rule { return rule{allowed: allowed, knowing: members, body: body} }
	taskWatchers := append([]string{"developer"}, envAdmins...)
	grant := object{"user": f.spare.Email, "role": "viewer", "project": "shop"}
	profile := object{"name": "it", "agent": "claude"}

	table := map[string]rule{
		"GET /auth/options":       {allowed: everyone},
		"GET /auth/oidc/start":    {allowed: everyone, status: http.StatusNotFound},
		"GET /auth/oidc/callback": {allowed: everyone, status: http.StatusNotFound},
		"POST /auth/setup":        {allowed: everyone, status: http.StatusConflict},
		"POST /auth/login":        {allowed: everyone, body: model.Login{Email: servertest.AdminEmail, Password: servertest.AdminPassword}},
		"POST /auth/logout":       {allowed: signedIn},

		// These callers have API tokens. logins_test.go has the browser's and the terminal's side.
		"POST /auth/login-requests":             {allowed: everyone, body: model.Terminal{Host: "laptop"}},
		"POST /auth/login-requests/{id}/claim":  {allowed: everyone, status: http.StatusNotFound},
		"GET /auth/login-requests/{id}":         {knowing: signedIn},
		"POST /auth/login-requests/{id}/answer": {knowing: signedIn},
		"POST /auth/confirmation-requests":      {knowing: signedIn},
		"DELETE /auth/confirmations":            {knowing: signedIn},
		"POST /auth/logins":                     {allowed: signedIn, body: model.Terminal{Host: "laptop"}},

		"GET /me":             {allowed: signedIn},
		"PUT /me/password":    {allowed: signedIn, status: http.StatusUnprocessableEntity},
		"GET /tokens":         {allowed: signedIn},
		"POST /tokens":        {allowed: signedIn, body: object{"name": "new"}},
		"GET /tokens/{id}":    {allowed: admins},
		"PUT /tokens/{id}":    {allowed: admins, body: object{"name": "new"}},
		"DELETE /tokens/{id}": {allowed: admins},

		"POST /auth/exchange":           {allowed: everyone, status: http.StatusUnauthorized},
		"POST /auth/invitation-preview": {allowed: everyone, status: http.StatusForbidden},
		"POST /auth/invitation":         {allowed: everyone, status: http.StatusForbidden},
		"POST /users/{id}/invitation":   {allowed: admins, knowing: signedIn, status: http.StatusConflict},
		"DELETE /users/{id}/invitation": installation(nil),

		"GET /users":              installation(nil),
		"POST /users":             installation(object{"email": "new@example.com"}),
		"GET /users/{id}":         installation(nil),
		"GET /users/{id}/access":  installation(nil),
		"PUT /users/{id}":         installation(object{"email": f.spare.Email, "disabled": true}),
		"DELETE /users/{id}":      installation(nil),
		"GET /users/{id}/tokens":  installation(nil),
		"POST /users/{id}/tokens": installation(object{"name": "new"}),
		"GET /teams":              installation(nil),
		"POST /teams":             installation(object{"name": "new"}),
		"GET /teams/{name}":       installation(nil),
		"PUT /teams/{name}":       installation(object{"name": "it"}),
		"DELETE /teams/{name}":    installation(nil),
		"GET /roles":              {allowed: granted},
		"POST /roles":             installation(object{"name": "new", "permissions": []string{"audit:view"}}),
		"GET /roles/{name}":       {allowed: granted},
		"PUT /roles/{name}":       installation(object{"name": "it", "permissions": []string{"audit:view"}}),
		"DELETE /roles/{name}":    installation(nil),
		"GET /grants":             {allowed: append([]string{outsider}, projectAdmins...), knowing: signedIn},
		"POST /grants":            inProject(projectAdmins, grant),
		"GET /grants/{id}":        {allowed: projectAdmins},
		"PUT /grants/{id}":        inProject(projectAdmins, grant),
		"DELETE /grants/{id}":     {allowed: projectAdmins},
		"GET /audit-events":       {allowed: append([]string{outsider}, projectAdmins...), knowing: signedIn},

		"GET /packages":                 {allowed: granted},
		"POST /packages":                installation(packageFiles("new", "1")),
		"GET /packages/{package}":       {allowed: granted},
		"DELETE /packages/{package}":    {allowed: admins, knowing: signedIn, status: http.StatusConflict},
		"GET " + v:                      {allowed: granted},
		"DELETE " + v:                   {allowed: admins, knowing: signedIn, status: http.StatusConflict},
		"GET " + v + "/files":           {allowed: granted},
		"POST /package-drafts":          {allowed: granted, body: packageFiles("new", "1")},
		"POST /template-warnings":       {allowed: granted},
		"POST /import-previews":         {allowed: granted, body: object{"filename": ".mcp.json", "content": `{"mcpServers": {}}`}},
		"POST /imports/test":            inProject(projectAdmins, object{"project": "shop", "content": `{"new": {"url": "http://127.0.0.1:1/mcp"}}`}),
		"POST /imports":                 inProject(projectAdmins, object{"project": "shop", "content": `{"new": {"command": "new", "args": ["--token", "hunter2"]}}`}),
		"GET /agent-profiles":           {allowed: granted},
		"POST /agent-profiles":          installation(object{"name": "new", "agent": "claude"}),
		"GET /agent-profiles/{name}":    {allowed: granted},
		"PUT /agent-profiles/{name}":    installation(profile),
		"DELETE /agent-profiles/{name}": {allowed: admins, knowing: signedIn, status: http.StatusConflict},

		"GET /projects":               {allowed: signedIn},
		"POST /projects":              installation(object{"name": "new"}),
		"GET " + p:                    {allowed: members},
		"PUT " + p:                    inProject(projectAdmins, object{"name": "shop"}),
		"DELETE " + p:                 {allowed: owners, knowing: members, status: http.StatusConflict},
		"GET " + p + "/environments":  {allowed: members},
		"POST " + p + "/environments": inProject(projectAdmins, object{"name": "new"}),
		"GET " + e:                    {allowed: members},
		"PUT " + e:                    inProject(projectAdmins, object{"name": "default"}),
		"DELETE " + e:                 {allowed: projectAdmins, knowing: members, status: http.StatusConflict},
		"GET " + e + "/readiness":     {allowed: members},
		"GET " + e + "/secrets":       {allowed: members},
		"PUT " + e + "/mcp-servers/{name}/credential": inProject(envAdmins, object{"secret": "new", "value": "new", "header": "X-Key"}),

		"GET " + e + "/secrets/{name}":             {allowed: members},
		"PUT " + e + "/secrets/{name}":             inProject(envAdmins, object{"value": "new"}),
		"DELETE " + e + "/secrets/{name}":          inProject(envAdmins, nil),
		"PUT " + e + "/secrets/{name}/personal":    inProject(developers, object{"value": "new"}),
		"DELETE " + e + "/secrets/{name}/personal": inProject(developers, nil),
		"POST " + e + "/build-secrets":             inProject(envAdmins, nil),
		"GET " + p + "/ledger":                     {allowed: viewers},
		"GET " + p + "/ref-choices":                {allowed: viewers},
		"POST " + p + "/refs/{ref}/test":           inProject(developers, nil),
		"GET " + p + "/bindings":                   {allowed: viewers},
		"GET " + p + "/bindings/{ref}":             {allowed: viewers},
		"PUT " + p + "/bindings/{ref}":             inProject(projectAdmins, object{"enabled": false}),
		"DELETE " + p + "/bindings/{ref}":          inProject(projectAdmins, nil),
		"POST " + p + "/bindings/{ref}/warnings":   inProject(projectAdmins, nil),
		"GET " + p + "/bindings/{ref}/tool-drifts": {allowed: viewers},
		"POST " + p + "/package-preview":           {allowed: viewers, body: packageFiles("new", "1")},
		"GET " + p + "/packages":                   {allowed: members},
		"GET " + p + "/packages/{name}":            {allowed: members},
		"PUT " + p + "/packages/{name}":            inProject(projectAdmins, object{"version": "1"}),
		"DELETE " + p + "/packages/{name}":         inProject(projectAdmins, nil),
		"GET " + p + "/agent-profiles":             {allowed: members},
		"GET " + p + "/agent-profiles/{name}":      {allowed: members},
		"PUT " + p + "/agent-profiles/{name}":      inProject(projectAdmins, nil),
		"DELETE " + p + "/agent-profiles/{name}":   inProject(projectAdmins, nil),

		// Only the developers of shop have a value and a delegation.
		"GET /me/secrets":                     {allowed: signedIn},
		"GET /me/secrets/{name}":              {allowed: developers},
		"PUT /me/secrets/{name}":              {allowed: append([]string{outsider}, developers...), knowing: signedIn, body: object{"value": "new", "destinations": []string{f.url}}},
		"DELETE /me/secrets/{name}":           {allowed: developers},
		"GET /me/delegations":                 {allowed: signedIn},
		"PUT /me/delegations/{project}":       inProject(developers, nil),
		"DELETE /me/delegations/{project}":    {allowed: developers},
		"GET " + e + "/secrets/{name}/owners": inProject(envAdmins, nil),

		// The fixture has no OAuth. TestConnectionsAgainstEveryRole goes on where these stop.
		"POST " + p + "/refs/{ref}/connect": {allowed: developers, knowing: members, status: http.StatusConflict},
		"GET /connection-attempts/{id}":     {allowed: signedIn, status: http.StatusNotFound},
		"GET /oauth/start":                  {allowed: everyone},
		"GET /oauth/callback":               {allowed: everyone},
		"GET /oauth/client":                 {allowed: signedIn},
		"GET /oauth/client-metadata.json":   {allowed: everyone, status: http.StatusNotFound},
		"GET /connections":                  {allowed: signedIn},
		"GET /connections/{id}":             {},
		"DELETE /connections/{id}":          {},
		"GET /attention":                    {allowed: signedIn},
		"GET /me/waiting":                   {allowed: signedIn},

		// The task is the developer's.
		"POST " + p + "/launch":         inProject(developers, asClaude),
		"POST " + p + "/launch-preview": inProject(developers, asClaude),
		"POST /tool-rules/preview":      {allowed: signedIn, body: object{"layers": []any{}, "tools": []any{}}},
		"GET /tasks":                    {allowed: signedIn},
		"GET /tasks/{id}":               {allowed: taskWatchers},
		"GET /tasks/{id}/calls":         {allowed: taskWatchers},
		"GET /calls":                    {allowed: signedIn},
		"GET /activity":                 {allowed: signedIn},
		"GET /tasks/{id}/changes":       {allowed: taskWatchers},
		"GET /tasks/{id}/config":        {allowed: []string{taskToken}, knowing: signedIn},
		"POST /tasks/{id}/end":          {allowed: append([]string{taskToken}, taskWatchers...)},
		"POST /tasks/{id}/revoke":       {allowed: taskWatchers},
		"POST /tasks/{id}/extend":       {allowed: taskWatchers},
		"POST /tasks/{id}/lease":        {allowed: []string{"developer"}, knowing: envAdmins, status: http.StatusConflict},
		"POST /task-revocations":        inProject(envAdmins, object{"project": "shop", "server": "it"}),
	}

	table["GET /tasks/{id}/server-status"] = rule{allowed: []string{taskToken}, knowing: signedIn}
	table["POST /tasks/{id}/server-status"] = rule{allowed: []string{taskToken}, knowing: signedIn}
	table["GET /configuration-schema.json"] = rule{allowed: everyone}
	table["PUT /configuration"] = installation(object{"content": "{platform: true, profiles: [{name: new, agent: claude}]}"})
	table["PUT "+p+"/configuration"] = inProject(projectAdmins, object{"content": "{project: shop, description: New}"})
	table["GET /configuration"] = installation(nil)
	table["GET "+p+"/configuration"] = inProject(viewers, nil)

	for home, scope := range map[string]struct{ view, manage, knowing []string }{
		"": {granted, admins, signedIn},
		v:  {granted, admins, signedIn},
		p:  {viewers, projectAdmins, members},
		e:  {members, append([]string{mcpOnly}, envAdmins...), members},
	} {
		servers, server := home+"/mcp-servers", home+"/mcp-servers/{name}"
		for _, path := range []string{servers, server, server + "/impact", server + "/tool-drifts", server + "/call-stats", server + "/processes"} {
			table["GET "+path] = rule{allowed: scope.view}
		}
		table["PUT "+server+"/trust"] = rule{allowed: admins, knowing: scope.view, body: object{"digest": f.digest}}
		table["DELETE "+server+"/trust"] = rule{allowed: admins, knowing: scope.view}
		table["POST "+server+"/test"] = rule{allowed: scope.manage, knowing: scope.knowing}
		table["POST "+server+"/connect"] = rule{allowed: scope.view, status: http.StatusConflict}
		if home != v {
			table["POST "+servers] = rule{allowed: scope.manage, knowing: scope.knowing, body: object{"name": "new", "url": f.url}}
			table["PUT "+server] = rule{allowed: scope.manage, knowing: scope.knowing, body: object{"name": "it", "url": f.url + "/new"}}
			table["POST "+home+"/mcp-server-warnings"] = rule{allowed: scope.manage, knowing: scope.knowing}
			table["DELETE "+server] = rule{allowed: scope.manage, knowing: scope.knowing}
		}
	}
	return table
}

func TestEveryRouteAgainstEveryRole(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	table, operations := accessTable(f), documented(t)
	assert.Equal(t, keys(operations), keys(table), "every route needs a row in the table")
	for _, role := range model.BuiltInRoles {
		assert.Contains(t, everyone, role.Name)
	}

	for route, rule := range table {
		f.check(t, f.harmless(route, operations[route]), rule)
	}
}

// check sends a request as each kind of caller.
func (f *fixture) check(t *testing.T, request string, rule rule) {
	t.Helper()
	for _, who := range everyone {
		f.checkAs(t, who, request, rule)
	}
}

func (f *fixture) checkAs(t *testing.T, who, request string, rule rule) {
	t.Helper()
	reply := f.callers[who].Do(request, rule.body)
	var want int
	switch {
	case slices.Contains(rule.allowed, who) && rule.status == 0:
		assert.Less(t, reply.Status, http.StatusBadRequest, "%s as %s: %s", request, who, reply.Body)
		return
	case slices.Contains(rule.allowed, who):
		want = rule.status
	case who == anonymous || who == taskToken:
		want = http.StatusUnauthorized
	case slices.Contains(rule.knowing, who):
		want = http.StatusForbidden
	default:
		want = http.StatusNotFound
	}
	assert.Equal(t, want, reply.Status, "%s as %s: %s", request, who, reply.Body)
}

// harmless fills a route in, as a dry run if it has one, so that the fixture stays as it is for the next caller.
func (f *fixture) harmless(route string, operation *openapi3.Operation) string {
	if operation != nil && operation.Parameters.GetByInAndName("query", "dryRun") != nil {
		return f.fill(route) + "?dryRun=true"
	}
	return f.fill(route)
}

// fill puts the fixture's names into a route.
func (f *fixture) fill(route string) string {
	_, path, _ := strings.Cut(route, " /")
	collection, _, _ := strings.Cut(path, "/")
	return strings.NewReplacer(
		"{project}", "shop", "{environment}", "default", "{package}", "it", "{version}", "1", "{name}", "it", "{ref}", "bound", "{id}", f.ids[collection],
	).Replace(route)
}
