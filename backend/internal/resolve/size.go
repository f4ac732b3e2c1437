package resolve

import "loadout/internal/model"

// textBytesOf returns the least that an entry adds to a snapshot, so that one which is far too large is not finished.
func textBytesOf(entry *model.LedgerEntry) (size int) {
	if !entry.Ready() {
		return 0
	}
	server := entry.Server
	for _, arg := range server.Args {
		size += len(arg)
	}
	for _, row := range server.Rows() {
		size += len(row.Name) + len(row.Value) + len(row.Prefix) + len(row.Suffix)
	}
	for _, tool := range server.Tools {
		size += len(`{"name":""}`) + len(tool.Name) + len(tool.Digest)
	}
	return size + len(server.URL) + len(server.Command)
}

// CheckDelivery refuses, as a fault of field, a task or a build whose secrets are too large. A value counts for
// each row that names it, since each gets a copy.
func (c *Context) CheckDelivery(field string, servers []model.ResolvedServer, exposed []model.ExposedSecret) error {
	size := 0
	add := func(name string) {
		if secret := c.Environment.Secrets.Get(name); secret != nil {
			size += secret.valueFor(c.UserID).facts.Bytes
		}
	}
	for i := range servers {
		for _, row := range servers[i].Rows() {
			add(row.Secret)
		}
	}
	for _, secret := range exposed {
		add(secret.Name)
	}
	if size > model.MaxDeliveredBytes {
		return model.Invalid(field, "the secrets come to %d bytes, counting a value each time that it is used; "+
			"the limit is %d MiB", size, model.MaxDeliveredBytes>>20)
	}
	return nil
}
