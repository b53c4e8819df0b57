package engine

import (
	"context"
	"errors"
	"io"
	"runtime"
	"sync"

	"indus/dsl"
	"indus/engine/conductor"
	"indus/engine/contract"
	"indus/engine/git"
	"indus/engine/insight"
	"indus/engine/models"
	"indus/engine/process"
)

// binding is one Program with all that runs for it. A reload makes another, and
// the old one's servers stop when its last session lets go. Its children, such as
// a background job, live on until their own session or the engine ends.
type binding struct {
	*conductor.Runtime
	supervisor  *process.Supervisor
	debugLog    io.Closer
	users       int // guarded by the engine's lock
	stopServers func() error
}

func (e *Engine) bind(program *dsl.Program) *binding {
	config := e.config
	keyVariables := []string{"INDUS_TOKEN"} // with it, a command could answer its own questions
	for _, provider := range program.Providers.All() {
		keyVariables = append(keyVariables, provider.KeyEnv...)
	}
	var catalog *models.Catalog
	supervisor := process.New(process.Options{Dirs: config.Dirs, HideEnv: keyVariables, Secrets: func() []string { return catalog.Secrets() }})
	catalog = newCatalog(program, config, e.workspace, supervisor)
	scope := dsl.Scope{Workspace: WorkspaceFacts(e.workspace)}
	scope.Credential = catalog.Credential

	b := &binding{supervisor: supervisor}
	b.Runtime = &conductor.Runtime{
		Program:    program,
		Registry:   config.Registry,
		Workspace:  e.workspace,
		Origin:     e.origin,
		Dirs:       config.Dirs,
		Processes:  supervisor,
		CanSandbox: process.CanSandbox(),
		Models:     catalog,
		Services:   map[string]contract.Service{},
		Store:      e.store,
		Redactor:   insight.NewRedactor(catalog.Secrets),
		Reload:     e.reload,
		Release:    func() { e.release(b) },
	}
	b.Log, b.debugLog = insight.DebugLog(config.Dirs, b.Redactor)
	settings := program.Settings.Insight
	b.Tracer = insight.New(settings, func() (map[string]string, error) { return settings.Headers.Map(scope) }, b.Redactor)
	for kind, start := range config.Registry.Services {
		b.Services[kind] = start(contract.ServiceOptions{
			Program: program, Extra: config.Servers, Workspace: e.workspace, Dirs: config.Dirs,
			Scope: scope, Processes: supervisor, Version: config.Version,
		})
	}
	b.stopServers = sync.OnceValue(func() error {
		var err error
		for _, service := range b.Services {
			err = errors.Join(err, service.Close())
		}
		return err
	})
	return b
}

// reload binds the configuration as it is now, for new sessions and for the one that asks.
func (e *Engine) reload() (*conductor.Runtime, error) {
	program, err := e.config.Load(context.Background())
	if err != nil {
		return nil, err
	}
	next := e.bind(program)
	next.users = 1

	e.mu.Lock()
	last := e.current
	last.users++ // so that letting go retires it, if no session is on it
	e.current = next
	e.bindings = append(e.bindings, next)
	e.mu.Unlock()
	e.release(last)
	return next.Runtime, nil
}

func (e *Engine) release(b *binding) {
	e.mu.Lock()
	b.users--
	retired := b.users == 0 && b != e.current
	e.mu.Unlock()
	if retired {
		_ = b.stopServers() // close reports it
	}
}

func (b *binding) close() error {
	err := errors.Join(b.stopServers(), b.Tracer.Close())
	b.supervisor.Close()
	return errors.Join(err, b.debugLog.Close())
}

// WorkspaceFacts describes a workspace to the late attributes that are evaluated outside a session.
func WorkspaceFacts(workspace contract.Workspace) dsl.WorkspaceFacts {
	return dsl.WorkspaceFacts{
		Root: workspace.Root, Cwd: workspace.Cwd, OS: runtime.GOOS, Branch: git.Branch(workspace), Git: workspace.GitDir != "",
	}
}

// Catalog returns a Program's models without starting its servers. The config has been located.
func Catalog(program *dsl.Program, config Config) *models.Catalog {
	return newCatalog(program, config, git.Locate(config.Cwd), process.New(process.Options{Dirs: config.Dirs}))
}

func newCatalog(program *dsl.Program, config Config, workspace contract.Workspace, processes contract.Processes) *models.Catalog {
	return models.New(models.Options{
		Program: program, APIs: config.Registry.Providers, Dirs: config.Dirs, Account: config.Account,
		Processes: processes, Scope: dsl.Scope{Workspace: WorkspaceFacts(workspace)},
	})
}
