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
		size += len(row.Name) + len(row.Value) + len(row.Prefix) + len(row.Suffix) + len(row.Default)
	}
	for _, layer := range server.RuleLayers() {
		size += layer.Bytes()
	}
	if server.OAuth != nil {
		size += model.SizeOf(server.OAuth)
	}
	if server.TLS != nil {
		size += len(server.TLS.CA) + len(server.TLS.Cert)
	}
	return size + len(server.URL) + len(server.Command) + len(server.Cwd)
}

// CheckDelivery refuses, as a fault of field, a task or a build whose secrets are too large. A value counts for
// each row and placeholder that names it, since each gets a copy.
func (c *Context) CheckDelivery(field string, servers []model.ResolvedServer, exposed []model.ExposedSecret) error {
	size := 0
	for i := range servers {
		add := func(name string) { size += c.valueIn(&servers[i], name).facts.Bytes }
		for field, row := range servers[i].Rows() {
			if field.List != model.VariableRows {
				add(row.Secret)
			}
		}
		for _, variable := range servers[i].VariableUses() {
			add(variable.Secret)
			size += len(variable.Value) + len(variable.Prefix) + len(variable.Suffix) + len(variable.Default)
		}
	}
	for _, secret := range exposed {
		size += c.valueFor(c.Environment.Secrets.Get(secret.Name), asVariable).facts.Bytes
	}
	if size > model.MaxDeliveredBytes {
		return model.Invalid(field, "the secrets and variables come to %d bytes, "+
			"counting a value each time that it is used; the limit is %d MiB", size, model.MaxDeliveredBytes>>20)
	}
	return nil
}

// Cost returns the most bytes of memory that the flows of the project's packages add to a plan or a ledger.
func (p *Project) Cost() int {
	// A plan lists the refs of each node of one flow, and a ledger the sources of each ref.
	const bytesPerNode, bytesPerSource = 16 * model.MaxRefs, 100
	nodes, sources := 0, 0
	for _, attached := range p.Packages {
		for _, flow := range attached.Package.Flows {
			nodes = max(nodes, len(flow.Nodes))
			sources += len(flow.Required) + len(flow.Additional)
			for i := range flow.Nodes {
				sources += len(flow.Nodes[i].Required) + len(flow.Nodes[i].Additional)
			}
		}
	}
	return bytesPerNode*nodes + bytesPerSource*sources
}
