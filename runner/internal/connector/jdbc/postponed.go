package jdbc

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/fsqlc/fsqlc/runner/connector"
	"github.com/fsqlc/fsqlc/vfs"
)

// postponed keeps the changes of a bounded job that has no journal. Were it to die after it had written a row
// that it later retracts, its next run might never make that row, and so never delete it.
type postponed struct {
	file    vfs.ScratchFile
	encoder *gob.Encoder
}

func (w *writer) postpone(_ context.Context, set changeSet) (err error) {
	p := &w.postponed
	if p.file == nil {
		if p.file, err = w.options.Files.Scratch(""); err != nil {
			return connector.Failure(w.definition, err)
		}
		p.encoder = gob.NewEncoder(p.file)
	}
	return connector.Failure(w.definition, p.encoder.Encode(set))
}

func (p *postponed) content() io.Reader { return io.NewSectionReader(p.file, 0, math.MaxInt64) }

func eachSet(content io.Reader, take func(changeSet) error) error {
	for decoder := gob.NewDecoder(content); ; {
		var set changeSet
		if err := decoder.Decode(&set); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return refusal{fmt.Errorf("reading the rows that wait for their commit: %w", err)}
		}
		restoreEmptyBytes(slices.Concat(set.Deleted, set.Written))
		if err := take(set); err != nil {
			return err
		}
	}
}

func (p *postponed) discard() (err error) {
	if p.file != nil {
		err = p.file.Close()
	}
	*p = postponed{}
	return err
}

// writePostponed makes all the changes in one transaction, so that a crash leaves only final rows.
func (w *writer) writePostponed(ctx context.Context) error {
	if w.postponed.file == nil {
		return nil
	}
	err := w.execute(ctx, func(rowsEach int, run runStatements) error {
		return eachSet(w.postponed.content(), func(set changeSet) error { return run(w.statements(set, rowsEach)) })
	})
	if err != nil {
		return err
	}
	return w.postponed.discard()
}
