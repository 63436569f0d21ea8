package golden

import (
	"fmt"
	"sync"

	"github.com/fsqlc/fsqlc"
)

// Sessions spares the cases of one run loading the same catalogs again. Their Options must have the same Config, but for its
// version of Flink, catalogs, settings, variables, workspace and init script. The zero value is ready.
type Sessions struct {
	mutex sync.Mutex
	bases map[string]func() (*fsqlc.Session, error)
}

// mostSessions bounds the memory of a run whose cases all have settings of their own.
const mostSessions = 32

func (s *Sessions) start(config fsqlc.Config) (*fsqlc.Session, error) {
	workspace, init := config.Workspace, config.Init
	config.Workspace, config.Init = nil, nil
	base, err := s.baseOf(config)()
	if err != nil {
		return nil, err
	}
	session := base.Clone(nil)
	if session.Catalogs().Workspace = workspace; init != nil {
		session.Define(init)
	}
	return session, nil
}

func (s *Sessions) baseOf(config fsqlc.Config) func() (*fsqlc.Session, error) {
	key := fmt.Sprintf("%v %q %q", config.Flink, config.Settings, config.Variables)
	for _, file := range config.Catalogs {
		key += fmt.Sprintf(" %q", file.Name)
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.bases[key] == nil {
		if s.bases == nil || len(s.bases) == mostSessions {
			s.bases = map[string]func() (*fsqlc.Session, error){}
		}
		s.bases[key] = sync.OnceValues(func() (*fsqlc.Session, error) { return fsqlc.NewSession(config) })
	}
	return s.bases[key]
}
