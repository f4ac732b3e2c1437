package credential

import (
	"cmp"
	"slices"
	"time"

	"loadout/internal/model"
)

// ConnectServer fills in the server's references, and carries over how it is reached and waited for.
func ConnectServer(s *model.ResolvedServer, values Values) (model.Connection, error) {
	conn, err := Connect(&s.Definition, values)
	conn.Trusted = s.Trust != nil
	conn.Timeout = cmp.Or(time.Duration(s.StartupTimeoutSeconds)*time.Second, conn.Timeout)
	conn.ToolTimeout = time.Duration(s.ToolTimeoutSeconds) * time.Second
	conn.Direct = s.Delivery != model.ViaGateway
	if conn.OAuth != nil {
		conn.OAuth.ConnectionID = s.ConnectionID
	}
	for _, pin := range s.Secrets {
		if pin.Personal {
			conn.Personal = append(conn.Personal, pin.Name)
		}
	}
	return conn, err
}

// Connect fills in the definition's references. It fails with a *ValueError rather than send an empty value.
func Connect(d *model.Definition, values Values) (model.Connection, error) {
	c := connectionBuilder{values: values, Connection: model.Connection{
		Transport: d.Transport, Command: d.Command, Timeout: model.DefaultStartupTimeout,
	}}
	for list, row := range d.SentRows() {
		if err := c.addRow(d, list, row); err != nil {
			return model.Connection{}, err
		}
	}
	texts, err := Template{d.URL, d.Args, d.Cwd}.Fill(c.variables)
	if err != nil {
		return model.Connection{}, err
	}
	c.URL, c.Args, c.Dir = texts.URL, texts.Args, texts.Cwd
	if d.TLS != nil {
		if c.TLS, err = connectionTLS(d.TLS, c.key); err != nil {
			return model.Connection{}, err
		}
	}
	if d.OAuth != nil {
		c.OAuth = &model.FilledOAuth{OAuth: *d.OAuth, Secret: c.clientSecret}
	}
	// A value may show itself to be a credential only by where it stands, such as after --token.
	filled := *d
	filled.URL, filled.Args = c.URL, c.Args
	c.addLiterals(&filled)
	return c.Connection, nil
}

// connectionBuilder collects a connection row by row.
type connectionBuilder struct {
	model.Connection
	values       Values
	variables    []Variable
	key          string
	clientSecret string
}

func (c *connectionBuilder) addRow(d *model.Definition, list model.RowList, row model.Row) error {
	filled, err := c.values.Fill(d.Transport, list, row)
	switch {
	case err != nil:
		return err
	case list == model.KeyRow:
		c.key = filled.Text // It is never sent, so no server can repeat it.
		return nil
	case list == model.ClientSecretRow:
		c.clientSecret = filled.Text
		c.Credentials = append(c.Credentials, filled.Text) // The server may be its own provider.
		return nil
	case slices.Contains(c.values.Files, row.Secret):
		var file model.TaskFile
		file, filled.Text = privateFile(c.values.Dir, list, row, filled.Referenced)
		c.Files, c.Credentials = append(c.Files, file), append(c.Credentials, withinFile(file.Content)...)
	case filled.Referenced != "":
		c.addReferenced(row, filled.Referenced)
	}
	switch pair := (model.Pair{Name: row.Name, Value: filled.Text}); {
	case list == model.VariableRows:
		c.variables = append(c.variables, Variable{row, filled})
	case filled.LeftOut:
	case list == model.HeaderRows:
		c.Headers = append(c.Headers, pair)
	default:
		c.Env = append(c.Env, pair)
	}
	return nil
}

func (c *connectionBuilder) addReferenced(row model.Row, referenced string) {
	switch judgeReference(row, referenced) {
	case Likely:
		c.Credentials = append(append(c.Credentials, referenced), Within("", referenced)...)
	case Possible:
		c.Sensitive = append(c.Sensitive, referenced)
	case Unlikely:
	}
}

// addLiterals adds the credentials that are written in a definition, and completes the connection's two lists.
func (c *connectionBuilder) addLiterals(d *model.Definition) {
	var credentials, ids []string
	for _, text := range suspectTexts(d) {
		for _, found := range limited(text.found) {
			if found.mayBeID {
				ids = append(ids, found.value)
			} else {
				credentials = append(credentials, found.value)
			}
		}
	}
	// A server that is given another credential has an ID in its path, which an agent may need to read in results.
	if credentials = append(credentials, c.Credentials...); len(credentials) == 0 {
		credentials, ids = ids, nil
	}
	c.Credentials = distinct(credentials)
	c.Sensitive = slices.Concat(c.Sensitive, c.Credentials, ids)
}

// withinFile returns what to redact of a file secret. A server would not repeat the whole of a long one.
func withinFile(content string) []string {
	if len(content) > model.MaxValueSecretBytes {
		return Within("", content)
	}
	return append(Within("", content), content)
}

// Within returns the credentials in a value, such as a URL's password, which a server may repeat alone.
func Within(name, value string) (credentials []string) {
	for _, found := range limited(find(name, value)) {
		if !found.mayBeID {
			credentials = append(credentials, found.value)
		}
	}
	return credentials
}

// limited keeps as many credentials as one value could sensibly hold, since every reply is searched for each.
func limited(found []finding) []finding { return found[:min(len(found), 32)] }

func distinct(values []string) []string {
	seen := make(map[string]bool, len(values))
	return slices.DeleteFunc(values, func(value string) bool {
		repeated := seen[value]
		seen[value] = true
		return repeated
	})
}
