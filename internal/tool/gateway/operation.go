package gateway

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/fsqlc/fsqlc/internal/tool/gateway/rest"
)

// fetchWait is how long a fetch waits for rows, so that a client need not poll hard.
const fetchWait = 200 * time.Millisecond

var errCanceled = statementError{error: errors.New("the operation was canceled")}

// operation is one statement. As in Flink, that of a query is FINISHED once its rows can be fetched.
type operation struct {
	handle string
	cancel context.CancelFunc
	// ready is closed when the operation has its result or its error.
	ready chan struct{}

	mutex  sync.Mutex
	status string
	result *result
	err    error
	// reported says that a client was given the error.
	reported bool
}

func newOperation(cancel context.CancelFunc) *operation {
	return &operation{handle: uuid.NewString(), cancel: cancel, ready: make(chan struct{}), status: rest.Pending}
}

func (o *operation) currentStatus() string {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	return o.status
}

func (o *operation) begin() error {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if o.status == rest.Canceled {
		return errCanceled
	}
	o.status = rest.Running
	return nil
}

func (o *operation) finish(outcome *result, err error) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	defer close(o.ready)
	switch _, described := errors.AsType[statementError](err); {
	case o.status == rest.Canceled:
	case err == nil:
		o.status, o.result = rest.Finished, outcome
	case described:
		o.status, o.err = rest.Failed, err
	default:
		o.status, o.err = rest.Failed, statementError{error: err}
	}
}

// abandon stops the statement, and the job that it waits for or reads from.
func (o *operation) abandon() {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.status, o.result, o.err = rest.Canceled, nil, errCanceled
	o.cancel()
}

func (o *operation) cancelRunning() error {
	o.mutex.Lock()
	status := o.status
	over := status == rest.Failed || status == rest.Finished && !o.result.rows.flowing()
	o.mutex.Unlock()
	if over {
		return fmt.Errorf("the operation cannot be canceled: its status is %s", status)
	}
	o.abandon()
	return nil
}

// spent reports whether the operation has nothing more to give.
func (o *operation) spent() bool {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	return o.status == rest.Canceled || o.reported || o.result != nil && o.result.rows.drained()
}

func (o *operation) fetch(ctx context.Context, token int64, format rest.RowFormat) (*encodedPage, error) {
	ctx, cancel := context.WithTimeout(ctx, fetchWait)
	defer cancel()
	select {
	case <-o.ready:
	case <-ctx.Done():
	}
	o.mutex.Lock()
	outcome, err := o.result, o.err
	o.reported = err != nil
	o.mutex.Unlock()
	switch {
	case err != nil:
		return nil, err
	case outcome == nil:
		return &encodedPage{Page: rest.Page{ResultType: rest.NotReady}}, nil
	}
	return outcome.page(ctx, token, format)
}
