package engine

import (
	"maps"
	"slices"
	"sync"

	"indus/dsl"
	"indus/engine/models"
)

// secrets is what an engine's children must not inherit: the keys of every Program in use.
type secrets struct {
	mu       sync.Mutex
	programs map[*models.Catalog]*dsl.Program
}

func (s *secrets) add(catalog *models.Catalog, program *dsl.Program) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.programs == nil {
		s.programs = map[*models.Catalog]*dsl.Program{}
	}
	s.programs[catalog] = program
}

func (s *secrets) remove(catalog *models.Catalog) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.programs, catalog)
}

func (s *secrets) variables() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	names := []string{"INDUS_TOKEN"} // with it, a command could answer its own questions
	for _, program := range s.programs {
		names = append(names, program.SecretVariables()...)
	}
	return names
}

func (s *secrets) values() []string {
	s.mu.Lock()
	catalogs := slices.Collect(maps.Keys(s.programs))
	s.mu.Unlock()
	var values []string
	for _, catalog := range catalogs {
		values = append(values, catalog.Secrets()...)
	}
	return values
}
