package check

import (
	"fmt"
	"strings"

	"github.com/fsqlc/fsqlc/ast"
	"github.com/fsqlc/fsqlc/ast/source"
	"github.com/fsqlc/fsqlc/catalog"
	"github.com/fsqlc/fsqlc/compile"
)

// storedJobs looks at the plan files that a script executes and does not compile itself. It counts the valid ones,
// and returns the rest.
func (w *workspace) storedJobs(session *compile.Session, script *compile.Script) (valid int, unread []compile.Unplanned) {
	compiled := map[string]bool{}
	for _, statement := range script.Statements {
		switch s := statement.(type) {
		case *ast.CompilePlan:
			compiled[s.File.Value] = true
		case *ast.ExecutePlan:
			if compiled[s.File.Value] {
				continue
			}
			if err := w.checkPlanFile(session, s.File.Value); err != nil {
				why, _, _ := strings.Cut(err.Error(), "\n")
				reason := source.Warningf(s.File.At, catalog.CodeNotChecked, "its plan cannot be read: %s", catalog.Redact(why))
				unread = append(unread, compile.Unplanned{Span: s.Span(), Reasons: source.Diagnostics{reason}})
			} else {
				valid++
			}
		}
	}
	return valid, unread
}

func (w *workspace) checkPlanFile(session *compile.Session, path string) error {
	if path = strings.TrimPrefix(path, "file://"); strings.Contains(path, "://") {
		return fmt.Errorf("%s is not on this machine", path)
	}
	file, err := w.read(path)
	if err != nil {
		return err
	}
	job, err := session.ReadPlan(file)
	if err == nil && job.Unchecked != nil {
		return job.Unchecked
	}
	return err
}
