package resolve

// EnvironmentWants returns the refs that the environment itself asks for: its lists, and its enabled servers.
func (c *Context) EnvironmentWants() Named[Want] {
	w := newWants()
	w.addEnvironment(c.Environment)
	return w.Named
}
