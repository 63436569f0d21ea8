package cli

import (
	"cmp"
	_ "embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/fsqlc/fsqlc/internal/tool/gateway/rest"
)

// mockFlink answers the statements of submit as Flink's gateway does. scripts/cluster-test.sh uses the real one.
type mockFlink struct {
	sync.Mutex
	url, version string
	// files holds base64 lines by folder, and folders the folder of each table.
	files   map[string][]string
	folders map[string]string
	jobs    [][]string
	// refusal, if set, is the error of EXECUTE PLAN.
	refusal string
	heard   []rest.Statement
	// stopped, if set, is the savepoint of every job. shared has it make the folders that it writes to on this machine.
	stopped string
	shared  bool
}

func newMockFlink(t *testing.T) *mockFlink {
	m := &mockFlink{version: "2.2.0", files: map[string][]string{}, folders: map[string]string{}}
	server := httptest.NewServer(m)
	t.Cleanup(server.Close)
	m.url = server.URL
	return m
}

func (m *mockFlink) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	m.Lock()
	defer m.Unlock()
	var answer any = map[string]any{"sessionHandle": "s", "operationHandle": "o", "version": m.version,
		"properties": map[string]string{"execution.checkpointing.savepoint-dir": "s3://bucket/savepoints"}}
	if strings.HasSuffix(r.URL.Path, "/statements") {
		var statement rest.Statement
		_ = json.NewDecoder(r.Body).Decode(&statement)
		m.heard = append(m.heard, statement)
	} else if strings.Contains(r.URL.Path, "/result/") {
		statement := m.heard[len(m.heard)-1]
		if m.refusal != "" && strings.HasPrefix(statement.Statement, "EXECUTE PLAN") {
			w.WriteHeader(http.StatusInternalServerError)
			answer = rest.NewFailure("The statement failed.", m.refusal)
		} else {
			var data []map[string]any
			for _, row := range m.execute(statement) {
				data = append(data, map[string]any{"kind": "INSERT", "fields": row})
			}
			answer = map[string]any{"resultType": rest.EndOfStream, "results": map[string]any{"data": data}}
		}
	}
	_ = json.NewEncoder(w).Encode(answer)
}

func (m *mockFlink) execute(s rest.Statement) (rows [][]string) {
	words, table := strings.Fields(s.Statement), regexp.MustCompile(`fsqlc_plan_\w+`).FindString(s.Statement)
	var texts []string
	for _, match := range regexp.MustCompile(`'([^']*)'`).FindAllStringSubmatch(s.Statement, -1) {
		texts = append(texts, match[1])
	}
	switch words[0] {
	case "CREATE":
		m.folders[table] = texts[len(texts)-1]
	case "INSERT":
		if m.files[m.folders[table]] = texts; m.shared {
			_ = os.MkdirAll(m.folders[table], 0o700)
		}
	case "SELECT":
		for _, line := range m.files[m.folders[table]] {
			rows = append(rows, []string{"/part-0", line})
		}
	case "SHOW":
		return m.jobs
	case "EXECUTE":
		m.jobs = append(m.jobs, []string{fmt.Sprintf("%06d", len(m.jobs)+1), s.ExecutionConfig["pipeline.name"], "RUNNING"})
		return [][]string{m.jobs[len(m.jobs)-1][:1]}
	case "STOP":
		return [][]string{{cmp.Or(m.stopped, "s3://bucket/savepoints/savepoint-"+texts[0]+"-ab")}}
	}
	return rows
}

// last returns the latest statement that starts with a word.
func (m *mockFlink) last(word string) (found rest.Statement) {
	m.Lock()
	defer m.Unlock()
	for _, s := range m.heard {
		if strings.HasPrefix(s.Statement, word) {
			found = s
		}
	}
	return found
}

func (m *mockFlink) submit(t *testing.T, sql string, flags ...string) outcome {
	t.Helper()
	return call(t, upgradeTables+sql, append([]string{"submit", "-", "--gateway", m.url, "--steady", "0s"}, flags...)...)
}

func TestSubmitLeavesSecretsInTheSessionAlone(t *testing.T) {
	m := newMockFlink(t)
	m.submit(t, sumJob).expect(t, 0, "000001\n", "")
	if table := m.last("CREATE TEMPORARY TABLE `default_catalog`").Statement; !strings.Contains(table, "'password' = 'hunter22'") {
		t.Errorf("the session got %q", table)
	}
	for folder, lines := range m.files {
		if text, _ := base64.StdEncoding.DecodeString(lines[0]); len(text) == 0 || strings.Contains(string(text), "hunter22") {
			t.Errorf("%s holds %s", folder, text)
		}
	}
	m.refusal = "cannot log in with hunter22"
	if refused := m.submit(t, sumJob); refused.status != 1 || strings.Contains(refused.stderr, "hunter22") {
		t.Errorf("got %+v", refused)
	}
}

func TestOnlyHTTPSAndLoopbackMayCarrySecrets(t *testing.T) {
	for address, want := range map[string]bool{
		"https://flink.example": true, "localhost:8083": true, "http://[::1]:8083": true,
		"http://flink.example": false, "flink.example:8083": false, "http://localhost.example": false,
	} {
		if isPrivate(address) != want {
			t.Errorf("isPrivate(%q) is not %v", address, want)
		}
	}
}

func TestReplaceRefusesBeforeItStopsAndNamesTheSavepoint(t *testing.T) {
	m := newMockFlink(t)
	m.submit(t, sumJob).expect(t, 0, "000001", "")
	m.submit(t, sumJob, "--replace", "000009").expect(t, 1, "", "no job 000009")
	refused := m.submit(t, maxJob, "--replace", "000001")
	if refused.expect(t, 1, "", "MAX(amount)"); m.last("STOP").Statement != "" {
		t.Error("the job was stopped")
	}

	const savepoint, dropping = "s3://bucket/savepoints/savepoint-000001-ab", "execution.state-recovery.ignore-unclaimed-state"
	m.submit(t, filteredJob, "--replace", "000001").expect(t, 0, "000002", savepoint)
	if config := m.last("EXECUTE").ExecutionConfig; config["execution.state-recovery.path"] != savepoint || config[dropping] != "" {
		t.Errorf("the job started with %v", config)
	}
	waiver := regexp.MustCompile(`--waive (\w+)`).FindStringSubmatch(refused.stderr)[1]
	if m.submit(t, maxJob, "--from", savepoint, "--waive", waiver).expect(t, 0, "000003", "(waived)"); m.last("EXECUTE").ExecutionConfig[dropping] != "true" {
		t.Error("the waived state is not dropped")
	}
	m.submit(t, sumJob, "--from", "s3://bucket/elsewhere").expect(t, 1, "", "--baseline")

	m.refusal = "no free slot"
	m.submit(t, sumJob, "--replace", "000002").expect(t, 1, "", "its state is in s3://bucket/savepoints/savepoint-000002-ab")
}

func TestReplaceMigratesOnlyWhereItReachesTheSavepoints(t *testing.T) {
	recorded(t, "COUNT(*) AS orders", "0")
	m := newMockFlink(t)
	submit := func(job string, flags ...string) outcome {
		return call(t, "", append([]string{"submit", job, "--gateway", m.url, "--steady", "0s", "-D", "execution.checkpointing.savepoint-dir=saved"}, flags...)...)
	}
	submit("job.sql").expect(t, 0, "000001", "")
	if submit("edited.sql", "--replace", "000001").expect(t, 1, "", "does not show up here"); m.last("STOP").Statement != "" {
		t.Error("the job was stopped")
	}
	m.stopped, m.shared = "canonical", true
	submit("edited.sql", "--replace", "000001").expect(t, 0, "000002", "migrates: it drops COUNT()")
	from := m.last("EXECUTE").ExecutionConfig["execution.state-recovery.path"]
	call(t, "", "state", from).expect(t, 0, "customer, total, prices, last_access", "")
}

func TestSubmitGoesByTheGatewaysVersion(t *testing.T) {
	t.Chdir(t.TempDir())
	m := newMockFlink(t)
	for runs, written := range map[string]string{"1.20.3": "1.20", "2.1.0": "1.20", "2.3.0": "2.3", "2.4-SNAPSHOT": "2.3"} {
		m.version = runs
		m.submit(t, sumJob).expect(t, 0, "00000", "")
		line := regexp.MustCompile(`'([^']*)'`).FindStringSubmatch(m.last("INSERT").Statement)[1]
		if plan, _ := base64.StdEncoding.DecodeString(line); !strings.Contains(string(plan), `"flinkVersion": "`+written+`"`) {
			t.Errorf("Flink %s is sent %.40s", runs, plan)
		}
	}
	call(t, upgradeTables+sumJob, "compile", "-", "-o", "plan.json").expect(t, 0, "", "")
	m.version = "1.20.3"
	call(t, "", "submit", "plan.json", "--gateway", m.url).expect(t, 1, "", "the plan is for Flink 2.2, and the gateway runs 1.20")
	m.version = "2.3.0"
	putFile(t, "variance.sql", versionTables+"INSERT INTO shown SELECT customer, VAR_POP(amount) FROM orders GROUP BY customer")
	call(t, "", "submit", "variance.sql", "--gateway", m.url).expect(t, 0, "00000", "")
	call(t, "", "compile", "variance.sql", "--flink", "2.3", "-o", "variance.json").expect(t, 0, "", "")
	call(t, "", "submit", "variance.json", "--gateway", m.url).expect(t, 0, "00000", "")
	putFile(t, "variance.json", runningMeanPlan)
	call(t, "", "submit", "variance.json", "--gateway", m.url).expect(t, 1, "", "cannot load this plan's STDDEV or VAR")
	m.version = "1.19.1"
	m.submit(t, sumJob).expect(t, 3, "", "the oldest target is 1.20")
}

// runningMeanPlan is of the kind that Flink 2.3 writes for a variance.
//
//go:embed testdata/running_mean.json
var runningMeanPlan string

func TestAPlanWithARunningMeanRuns(t *testing.T) {
	inRepository(t, map[string]string{"plan.json": runningMeanPlan, "orders.csv": "ann,1000000001\nann,1000000004\n"})
	call(t, "", "run", "plan.json").expect(t, 0, "+U[ann, 2.25]", "")
}
