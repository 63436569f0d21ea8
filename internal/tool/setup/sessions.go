package setup

import (
	"maps"
	"slices"

	"github.com/fsqlc/fsqlc"
	"github.com/fsqlc/fsqlc/internal/tool/project"
	"github.com/fsqlc/fsqlc/internal/value/english"
	"github.com/fsqlc/fsqlc/validate"
)

// chooseSessions finds the scripts that are meant to run in one session, by trying them with everything shared.
func (c *Choice) chooseSessions(r *repository, scripts []*script, config fsqlc.Config) error {
	try := func(inits map[*script]*script) (map[*script]outcome, error) {
		trial := c.document
		trial.Shared, trial.Init = []string{"**"}, initPatterns(r, inits)
		return c.try(trial, scripts, config)
	}
	inits := r.commandedInits(scripts)
	outcomes, err := try(inits)
	if err == nil && c.chooseExternalCatalogs(r, outcomes) {
		outcomes, err = try(inits)
	}
	if err != nil {
		return err
	}
	possible := nearestInits(scripts, outcomes)
	if maps.Copy(possible, inits); len(possible) > len(inits) {
		withAll, err := try(possible)
		if err != nil {
			return err
		}
		for s, init := range possible {
			with, without := withAll[s], outcomes[s]
			if with.errors <= without.errors && (without.lacksName && with.unplanned < without.unplanned || s.needsCatalog() && !c.isOnPlatform()) {
				inits[s] = init
			}
		}
		if outcomes, err = try(inits); err != nil {
			return err
		}
	}
	c.document.Init = initPatterns(r, inits)
	if names := sortedKeys(c.document.Init); len(names) > 0 {
		c.notef("init: %s runs before the scripts that need its catalogs and settings%s", names[0], andOthers(len(names)-1))
	}
	lends, err := c.lenders(outcomes, config)
	if err != nil {
		return err
	}
	c.chooseExternalTables(outcomes)
	isLender := func(s *script) bool { return s.kind == flinkSQL && lends[project.Absolute(s.file.Name)] }
	c.document.Shared = r.cover(isLender, func(s *script) bool { return s.kind == flinkSQL && !isLender(s) && s.creates != nil })
	if lenders := slices.DeleteFunc(slices.Clone(scripts), func(s *script) bool { return !isLender(s) }); len(lenders) > 0 {
		c.notef("shared: %s whose definitions other scripts use, such as %s", english.Count(len(lenders), "script"), lenders[0].name)
	}
	return nil
}

// lenders returns the files without whose definitions a script fares worse. One that only drops a name first needs none.
func (c *Choice) lenders(shared map[*script]outcome, config fsqlc.Config) (map[string]bool, error) {
	var borrowers []*script
	for s, o := range shared {
		if o.lenders != nil {
			borrowers = append(borrowers, s)
		}
	}
	alone, err := c.try(c.document, borrowers, config)
	lends := map[string]bool{}
	for s, o := range alone {
		for _, lender := range shared[s].lenders {
			lends[lender] = lends[lender] || o.unplanned > shared[s].unplanned || o.faults != shared[s].faults
		}
	}
	return lends, err
}

func andOthers(count int) string {
	if count == 0 {
		return ""
	}
	return ", and so do " + english.Count(count, "other")
}

// nearestInits gives each script that opens no catalog the nearest one that has no job and ends in a USE.
func nearestInits(scripts []*script, outcomes map[*script]outcome) map[*script]*script {
	byFolder := map[string]*script{}
	for _, s := range scripts {
		if outcomes[s].movesOn && outcomes[s].errors == 0 && !validate.HasJobs(s.file) {
			for folder := range foldersOf(s.name) {
				if byFolder[folder] == nil {
					byFolder[folder] = s
				}
			}
		}
	}
	inits := map[*script]*script{}
	for _, s := range scripts {
		for folder := range foldersOf(s.name) {
			if init := byFolder[folder]; init != nil && !s.opensCatalog() {
				if init != s {
					inits[s] = init
				}
				break
			}
		}
	}
	return inits
}

func initPatterns(r *repository, inits map[*script]*script) map[string][]string {
	patterns := map[string][]string{}
	for _, init := range inits {
		if patterns[init.name] == nil {
			patterns[init.name] = r.cover(func(s *script) bool { return inits[s] == init },
				func(s *script) bool { return s.kind == flinkSQL && inits[s] != init && s != init })
		}
	}
	return patterns
}
