package bench

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/stretchr/testify/require"

	"loadout/internal/model"
	"loadout/internal/servertest"
)

const serversEach = 10

// population is an installation full of projects.
type population struct {
	installation
	upstream string
	projects []project
}

// project is one project with its developer and an active task.
type project struct {
	name, environment     string
	email, token, grantID string
	task                  model.Task
	// promoted says whether the developer is an environment admin for now.
	promoted bool
}

// populate creates projects, servers, secrets and developers through the API. It then multiplies
// users, grants, tasks and the events of their ends in SQL, since a million of them one by one would take most of the run.
func populate(i installation, projects, tasksEach int, upstream string) *population {
	p := &population{installation: i, upstream: upstream}
	for n := range projects {
		in := project{name: fmt.Sprintf("project-%04d", n)}
		in.environment = i.addProject(in.name, serversEach, upstream)
		i.allowEcho(in.environment, upstream)
		rare := serverSpec(8, upstream)
		rare.Name = "only-in-" + in.name
		i.Admin.Must(http.StatusOK, "PUT "+in.environment+"/mcp-servers/server-8", rare)

		developer := i.Member("developer", model.Place{Project: in.name})
		in.email, in.token = developer.Email, developer.Token
		in.grantID = servertest.Get[model.Page[model.Grant]](i.Admin, "/grants?user="+in.email).Items[0].ID
		in.task = developer.Launch(in.name, model.LaunchRequest{Agent: model.Claude})
		p.projects = append(p.projects, in)
	}

	i.Stop()
	db := i.DB()
	const (
		count = "WITH RECURSIVE counter(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM counter WHERE n < %d) "
		// These IDs are older than any real one, and in the order of n.
		id = "'00000000-0000-7000-8000-' || (100000000000 + CAST(n AS BIGINT) * 100000 + CAST(substr(%s, 9) AS INTEGER))"
	)
	for _, statement := range []string{
		// Each project gets 99 viewers, out of ten users for every project.
		fmt.Sprintf(count, 10*projects) + `INSERT INTO users (id, email, name, service, disabled, password_hash, revision, updated_at)
			SELECT 'user-' || n, 'user-' || n || '@example.com', '', false, false, '', 1, (SELECT min(updated_at) FROM projects) FROM counter`,
		fmt.Sprintf(count, 99) + fmt.Sprintf(`INSERT INTO grants (id, user_email, team, role, project, environment, revision, updated_at)
			SELECT `+id+`, 'user-' || (1 + (n + 10 * CAST(substr(name, 9) AS INTEGER)) %% %d) || '@example.com', '', 'viewer', name, '', 1, updated_at
			FROM counter CROSS JOIN projects`, "name", 10*projects),
		fmt.Sprintf(count, tasksEach) + strings.NewReplacer("ID", fmt.Sprintf(id, "project")).Replace(`INSERT INTO tasks (
				id, status, project, environment, agent, label, user_email, user_id, launched_by, launched_by_id, snapshot_digest,
				created_at, expires_at, finished_at, token_hash, idempotency_key, request_digest)
			SELECT ID, CASE n % 10 WHEN 0 THEN 'active' WHEN 1 THEN 'revoked' WHEN 2 THEN 'expired' ELSE 'ended' END, project, environment, agent,
				'job-' || n || '-of-' || project, user_email, user_id, launched_by, launched_by_id, snapshot_digest,
				created_at, expires_at, CASE WHEN n % 10 > 0 THEN created_at END, token_hash, '', ''
			FROM counter CROSS JOIN tasks`),
		`INSERT INTO audit_events (id, time, actor, action, target, project, environment, changes, request_id)
			SELECT replace(id, '-8000-', '-9000-'), finished_at, user_email, 'task.end', id, project, environment, '[]', ''
			FROM tasks WHERE status = 'ended'`,
	} {
		_, err := db.Exec(statement)
		require.NoError(i.b, err, statement)
	}
	if i.DatabaseURL != "" {
		// PostgreSQL would have done this by itself as the rows arrived.
		_, err := db.Exec("VACUUM ANALYZE")
		require.NoError(i.b, err)
	}
	i.Restart()
	return p
}
