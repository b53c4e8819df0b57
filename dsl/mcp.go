package dsl

// MCP is a Model Context Protocol server: a program, or a URL.
type MCP struct {
	Block
	Exec    Exec
	URL     string
	Headers Late
	When    Late
	Effect  Effect
}

func (m *MCP) fields() []field {
	return append(m.Exec.fields(beforeTools),
		value("url", &m.URL, "URL", readURL, "The address of a remote server.").alone(),
		late("headers", &m.Headers, aMap(), beforeTools|seesCredential, "Headers sent to that address."),
		late("when", &m.When, aBool(), beforeTools, "It is used only when this holds."),
		choice("effect", &m.Effect, effects(), "What its tools count as doing.").or(string(Network)),
	)
}

func (m *MCP) finish(d *decoder) {
	m.Exec.require(d)
	d.checkToolName()
}
