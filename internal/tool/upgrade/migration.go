package upgrade

import (
	"fmt"

	"github.com/fsqlc/fsqlc/ast/source"
)

const codeNeedsMigration source.Code = "needs-migration"

const howToMigrate = "Flink refuses the savepoint until it is migrated. Deploy with fsqlc submit --replace, or run fsqlc migrate between the stop and the start. " +
	"If your deployment does either, or is fsqlc run, pass --migrate or put migrate: true in fsqlc.yaml."

// AcceptMigrations says that the deployment of every job migrates its savepoint where the edit needs it.
func (c *Comparison) AcceptMigrations() {
	for _, j := range c.Jobs {
		j.migrated = true
	}
}

// awaitsMigration reports whether the savepoint must be rewritten, and nothing says that it will be.
func (j *Job) awaitsMigration() bool { return j.Skipped == nil && !j.migrated && j.Migrates() }

// migrationHelp puts into a format how to go on with a job that awaits a migration, or returns "".
func (j *Job) migrationHelp(format string) string {
	if !j.awaitsMigration() {
		return ""
	}
	return fmt.Sprintf(format, howToMigrate)
}
