package gateway

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path"
	"strconv"
	"strings"

	"github.com/fsqlc/fsqlc/internal/tool/gateway/rest"
)

const latestVersion = 4

// request is a request with what its path names.
type request struct {
	*http.Request
	version   int
	session   *session
	operation *operation
}

type handler func(request) (answer any, err error)

func (s *Server) newRoutes() *http.ServeMux {
	const session, operation = "/sessions/{session}", "/sessions/{session}/operations/{operation}"
	mux := http.NewServeMux()
	for _, route := range []struct {
		since        int
		method, path string
		handle       handler
	}{
		{1, "GET", "/info", s.info},
		{1, "GET", "/api_versions", versions},
		{1, "POST", "/sessions", s.open},
		{1, "GET", session, showConfig},
		{1, "DELETE", session, s.close},
		{1, "POST", session + "/heartbeat", func(request) (any, error) { return struct{}{}, nil }},
		{2, "POST", session + "/configure-session", configure},
		{2, "GET", session + "/complete-statement", completeStatement},
		{1, "POST", session + "/statements", execute},
		{1, "GET", operation + "/status", showStatus},
		{1, "POST", operation + "/cancel", cancelOperation},
		{1, "DELETE", session + "/operations/{closed}/close", closeOperation},
		{1, "GET", operation + "/result/{token}", fetch},
		{3, "POST", session + "/materialized-tables/{table}/refresh", unsupported("materialized tables")},
		{4, "POST", session + "/scripts", unsupported("deploying a script as an application; send its statements one by one")},
	} {
		// A path with no version means the latest.
		mux.Handle(route.method+" "+route.path, s.serve(latestVersion, route.handle))
		for version := route.since; version <= latestVersion; version++ {
			mux.Handle(fmt.Sprintf("%s /v%d%s", route.method, version, route.path), s.serve(version, route.handle))
		}
	}
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		respond(w, nil, refusal(http.StatusNotFound, "Not found: %s", r.URL.Path))
	})
	return mux
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if err := s.admit(r); err != nil {
		respond(w, nil, err)
		return
	}
	r.Body = http.MaxBytesReader(w, r.Body, MaxBodyBytes)
	s.routes.ServeHTTP(w, r)
}

func (s *Server) serve(version int, handle handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, raw *http.Request) {
		answer, err := s.answer(request{Request: raw, version: version}, handle)
		respond(w, answer, err)
	})
}

func (s *Server) answer(r request, handle handler) (_ any, err error) {
	defer recoverFault(&err)
	if name := r.PathValue("session"); name != "" {
		if r.session, err = s.session(name); err != nil {
			return nil, err
		}
	}
	if name := r.PathValue("operation"); name != "" {
		if r.operation, err = r.session.operation(name); err != nil {
			return nil, err
		}
	}
	return handle(r)
}

func respond(w http.ResponseWriter, answer any, err error) {
	header := w.Header()
	header.Set("Content-Type", "application/json; charset=UTF-8")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Cache-Control", "no-store")
	if err != nil {
		body := bodyOf(err)
		if answer = body; body.Kind != "" {
			header.Set(rest.KindHeader, body.Kind)
		}
		w.WriteHeader(body.HTTPStatus)
	}
	// A write fails only where the client has gone.
	if page, ok := answer.(*encodedPage); ok {
		_ = page.write(w)
	} else {
		_ = json.NewEncoder(w).Encode(answer)
	}
}

// bodyAs takes an empty body for an empty object.
func bodyAs[T any](r request) (body T, err error) {
	err = json.NewDecoder(r.Body).Decode(&body)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return body, refusal(http.StatusRequestEntityTooLarge, "the request is larger than %d MiB", MaxBodyBytes>>20)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return body, refusal(http.StatusBadRequest, "the request is not the JSON that this path takes: %v", err)
	}
	return body, nil
}

func (s *Server) info(request) (any, error) {
	return rest.Info{ProductName: "fsqlc", Version: s.config.Session.Flink.String() + ".0"}, nil
}

func versions(request) (any, error) {
	var all rest.Versions
	for version := 1; version <= latestVersion; version++ {
		all.Versions = append(all.Versions, "V"+strconv.Itoa(version))
	}
	return all, nil
}

func unsupported(feature string) handler {
	return func(request) (any, error) {
		body := refusal(http.StatusNotImplemented, "fsqlc does not support %s", feature)
		body.Kind = rest.Unsupported
		return nil, body
	}
}

func (s *Server) open(r request) (any, error) {
	body, err := bodyAs[rest.OpenSession](r)
	if err != nil {
		return nil, err
	}
	handle, err := s.openSession(body.Properties)
	return rest.SessionHandle{SessionHandle: handle}, err
}

func (s *Server) close(r request) (any, error) {
	s.closeSession(r.PathValue("session"))
	return rest.Status{Status: rest.Closed}, nil
}

func showConfig(r request) (any, error) {
	return rest.SessionConfig{Properties: r.session.shownSettings()}, nil
}

func statementOf(r request) (rest.Statement, error) {
	body, err := bodyAs[rest.Statement](r)
	if err == nil && body.ExecutionTimeout > 0 {
		err = statementError{error: errors.New("like Flink, fsqlc takes no executionTimeout; cancel the operation instead")}
	}
	return body, err
}

func configure(r request) (any, error) {
	body, err := statementOf(r)
	if err != nil {
		return nil, err
	}
	return struct{}{}, r.session.configure(body.Statement)
}

func completeStatement(r request) (any, error) {
	body, err := bodyAs[rest.Completion](r)
	if err != nil {
		return nil, err
	}
	return rest.Candidates{Candidates: r.session.complete(body)}, nil
}

func execute(r request) (any, error) {
	body, err := statementOf(r)
	if err != nil {
		return nil, err
	}
	handle, err := r.session.submit(body)
	return rest.OperationHandle{OperationHandle: handle}, err
}

func showStatus(r request) (any, error) { return rest.Status{Status: r.operation.currentStatus()}, nil }

func cancelOperation(r request) (any, error) {
	return rest.Status{Status: rest.Canceled}, r.operation.cancelRunning()
}

// closeOperation succeeds for one that is already gone.
func closeOperation(r request) (any, error) {
	r.session.closeOperation(r.PathValue("closed"))
	return rest.Status{Status: rest.Closed}, nil
}

func fetch(r request) (any, error) {
	token, err := strconv.ParseInt(r.PathValue("token"), 10, 64)
	if err != nil || token < 0 {
		return nil, refusal(http.StatusBadRequest, "a token is a whole number, from 0")
	}
	format, query := rest.JSON, ""
	if r.version > 1 {
		format = cmp.Or(rest.RowFormat(strings.ToUpper(r.URL.Query().Get("rowFormat"))), rest.JSON)
		query = "?rowFormat=" + string(format)
	}
	if format != rest.JSON && format != rest.PlainText {
		return nil, refusal(http.StatusBadRequest, "rowFormat is %s or %s", rest.JSON, rest.PlainText)
	}
	page, err := r.operation.fetch(r.Context(), token, format)
	if err != nil {
		return nil, err
	}
	if page.ResultType == rest.Payload {
		token++
	}
	if page.ResultType != rest.EndOfStream {
		results := path.Dir(r.URL.Path[strings.Index(r.URL.Path, "/sessions/"):])
		page.NextResultURI = fmt.Sprintf("/v%d%s/%d%s", r.version, results, token, query)
	}
	return page, nil
}
