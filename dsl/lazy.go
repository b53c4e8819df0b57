package dsl

import (
	"path/filepath"
	"sync"
)

// A bundled file in a folder is lazy: a start does not parse it. The folder is
// named for the kind that it holds, or is "keys", or the file is "model/PROVIDER.hcl".

// asleep reports whether a kind has lazy files that nothing has needed yet.
func (c *compiler) asleep(kind string) bool {
	if c.in.Thorough || c.awake[kind] {
		return false
	}
	for _, fsys := range c.in.Bundled {
		if (mount{bundleRoot, fsys}).isDir(filepath.Join(bundleRoot, kind)) {
			return true
		}
	}
	return false
}

// wake links the lazy folder or file of this name, if there is one.
func (c *compiler) wake(name string) {
	if c.awake[name] {
		return
	}
	c.awake[name] = true
	if lazy := c.lazyLayer(name); len(lazy.files) > 0 {
		for _, b := range lazy.blocks {
			c.declare(b.address(), b)
		}
		clear(c.memo)
		c.evaluateLocals(lazy)
	}
}

func (l *loader) lazyLayer(name string) *layer {
	if lazy := l.lazy[name]; lazy != nil {
		return lazy
	}
	lazy := &layer{kind: Bundled}
	l.lazy[name] = lazy
	path := filepath.Join(bundleRoot, name)
	for _, fsys := range l.in.Bundled {
		m := mount{bundleRoot, fsys}
		if m.isFile(path) {
			l.addFile(lazy, m, path)
		}
		l.addFolder(lazy, m, path)
	}
	l.read(lazy)
	return lazy
}

// deferred returns a function that gives the result of compile, which runs at
// once unless lazy. By the time of a lazy run all that users wrote has been
// checked, so an error is a fault in the bundled files, and panics.
func deferred[T any](c *compiler, lazy bool, compile func() T) func() T {
	if !lazy {
		result := compile()
		return func() T { return result }
	}
	return sync.OnceValue(func() T {
		c.mutex.Lock()
		defer c.mutex.Unlock()
		result := compile()
		if diags := c.takeDiagnostics(); diags.HasErrors() {
			panic("the bundled configuration is broken:\n" + Render(diags))
		}
		return result
	})
}

// lazyBlocks gives decode the nested blocks of one kind once the named lazy
// files have added theirs: at once if a user declared any, else on first use.
func lazyBlocks[T any](d *decoder, kind string, lazyFiles []string, decode func(*decoder, []*body) T) func() T {
	lazy := !d.in.Thorough
	for _, b := range d.body.nested(kind) {
		lazy = lazy && b.last.layer.kind == Bundled
	}
	return deferred(d.compiler, lazy, func() T {
		for _, name := range lazyFiles {
			d.wake(name)
		}
		merged := d.merged(d.body.address(), anyDepth)
		if merged == nil {
			merged = d.body
		}
		return decode(&decoder{compiler: d.compiler, body: merged}, merged.nested(kind))
	})
}
