package rest

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const (
	// clientVersion is the oldest that has all that the client uses.
	clientVersion  = "/v2"
	maxAnswerBytes = 256 << 20
	// Flink answers a fetch at once, rows or no rows, so the client pauses between empty pages.
	firstPause, longestPause = 5 * time.Millisecond, 200 * time.Millisecond
	// closeTimeout is ample for a busy gateway, where a close that is given up can leave a job running.
	closeTimeout = 30 * time.Second
)

// Client talks to a gateway, ours or Flink's.
type Client struct {
	// URL is such as http://localhost:8083, and may have a path. With no scheme it means http.
	URL string
	// Token, if set, is sent as a bearer token.
	Token string
	// HTTP is http.DefaultClient where nil.
	HTTP *http.Client
}

// call sends one request. A refusal by the gateway is an *Error.
func (c *Client) call(ctx context.Context, method, path string, body, answer any) error {
	var encoded []byte
	if body != nil {
		var err error
		if encoded, err = json.Marshal(body); err != nil {
			return err
		}
	}
	base := strings.TrimSuffix(c.URL, "/")
	if !strings.Contains(base, "://") {
		base = "http://" + base
	}
	request, err := http.NewRequestWithContext(ctx, method, base+clientVersion+path, bytes.NewReader(encoded))
	if err != nil {
		// The URL may hold a password, so it is not repeated.
		return errors.New("the address of the gateway is not a URL")
	}
	request.Header.Set("Content-Type", "application/json")
	if c.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.Token)
	}
	response, err := cmp.Or(c.HTTP, http.DefaultClient).Do(request)
	if err != nil {
		return fmt.Errorf("cannot reach the gateway: %w", err)
	}
	defer response.Body.Close()
	decoder := json.NewDecoder(io.LimitReader(response.Body, maxAnswerBytes))
	if response.StatusCode != http.StatusOK {
		refusal := &Error{HTTPStatus: response.StatusCode, Kind: response.Header.Get(KindHeader)}
		if decoder.Decode(refusal) != nil || len(refusal.Errors) == 0 {
			refusal.Errors = []string{"the gateway answered " + response.Status}
		}
		return refusal
	}
	if err := decoder.Decode(answer); err != nil {
		return fmt.Errorf("cannot read the gateway's answer: %w", err)
	}
	return nil
}

// release deletes a resource, even if ctx is done: that is when it matters most.
func (c *Client) release(ctx context.Context, path string) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), closeTimeout)
	defer cancel()
	return c.call(ctx, http.MethodDelete, path, nil, &Status{})
}

// Info returns the gateway's product and version.
func (c *Client) Info(ctx context.Context) (info Info, err error) {
	err = c.call(ctx, http.MethodGet, "/info", nil, &info)
	return info, err
}

// Session is an open session of a gateway.
type Session struct {
	client *Client
	path   string
}

// OpenSession opens a session with the given settings.
func (c *Client) OpenSession(ctx context.Context, name string, properties map[string]string) (*Session, error) {
	var opened SessionHandle
	if err := c.call(ctx, http.MethodPost, "/sessions", OpenSession{SessionName: name, Properties: properties}, &opened); err != nil {
		return nil, err
	}
	return &Session{client: c, path: "/sessions/" + url.PathEscape(opened.SessionHandle)}, nil
}

// Close ends the session and its operations.
func (s *Session) Close(ctx context.Context) error { return s.client.release(ctx, s.path) }

// Heartbeat keeps the session from expiring.
func (s *Session) Heartbeat(ctx context.Context) error {
	return s.client.call(ctx, http.MethodPost, s.path+"/heartbeat", nil, &struct{}{})
}

// Config returns the settings in force.
func (s *Session) Config(ctx context.Context) (map[string]string, error) {
	var config SessionConfig
	err := s.client.call(ctx, http.MethodGet, s.path, nil, &config)
	return config.Properties, err
}

// Complete returns the words that may stand at a position of a statement.
func (s *Session) Complete(ctx context.Context, request Completion) ([]string, error) {
	var answer Candidates
	err := s.client.call(ctx, http.MethodGet, s.path+"/complete-statement", request, &answer)
	return answer.Candidates, err
}

// Operation is a statement that a gateway has taken.
type Operation struct {
	client *Client
	path   string
}

// Execute submits one statement, with settings for it alone. Its errors come with its pages.
func (s *Session) Execute(ctx context.Context, statement string, config map[string]string) (*Operation, error) {
	var started OperationHandle
	err := s.client.call(ctx, http.MethodPost, s.path+"/statements", Statement{Statement: statement, ExecutionConfig: config}, &started)
	if err != nil {
		return nil, err
	}
	return &Operation{client: s.client, path: s.path + "/operations/" + url.PathEscape(started.OperationHandle)}, nil
}

// Rows executes a statement whose result is small, and returns all of it as text.
func (s *Session) Rows(ctx context.Context, statement string, config map[string]string) (rows [][]string, err error) {
	operation, err := s.Execute(ctx, statement, config)
	if err != nil {
		return nil, err
	}
	// The result is in hand by then, and closing the session frees the operation too.
	defer func() { _ = operation.Close(ctx) }()
	for page, err := range operation.Pages(ctx, PlainText) {
		if err != nil {
			return nil, err
		}
		for _, row := range page.Results.Data {
			rows = append(rows, row.Texts())
		}
	}
	return rows, nil
}

// Close frees the operation, and cancels it if it is a query that still runs.
func (o *Operation) Close(ctx context.Context) error { return o.client.release(ctx, o.path+"/close") }

// Pages yields each page that is ready, to the end of the result or the first error. Each has Results.
func (o *Operation) Pages(ctx context.Context, format RowFormat) iter.Seq2[*Page, error] {
	return func(yield func(*Page, error) bool) {
		for token, pause := 0, firstPause; ; {
			page, path := &Page{}, fmt.Sprintf("%s/result/%d?rowFormat=%s", o.path, token, format)
			if err := o.client.call(ctx, http.MethodGet, path, nil, page); err != nil {
				yield(nil, err)
				return
			}
			page.Results = cmp.Or(page.Results, &Results{})
			if page.ResultType != NotReady {
				if token++; !yield(page, nil) || page.NextResultURI == "" {
					return
				}
			}
			if len(page.Results.Data) > 0 {
				pause = firstPause
				continue
			}
			select {
			case <-time.After(pause):
				pause = min(2*pause, longestPause)
			case <-ctx.Done():
				yield(nil, ctx.Err())
				return
			}
		}
	}
}
