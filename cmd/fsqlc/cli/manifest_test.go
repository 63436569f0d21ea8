package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"
)

type resource struct {
	Metadata struct{ Name string }
	Data     map[string]string
	Spec     struct {
		FlinkVersion       string            `yaml:"flinkVersion"`
		FlinkConfiguration map[string]string `yaml:"flinkConfiguration"`
		Job                struct {
			Args        []string
			Parallelism int
			UpgradeMode string `yaml:"upgradeMode"`
		}
	}
}

func resourcesIn(t *testing.T, text string) (configMap, deployment resource) {
	t.Helper()
	decoder := yaml.NewDecoder(strings.NewReader(text))
	if err := errors.Join(decoder.Decode(&configMap), decoder.Decode(&deployment)); err != nil {
		t.Fatal(err, text)
	}
	return configMap, deployment
}

func TestAManifestHoldsThePlanAndNoSecret(t *testing.T) {
	inRepository(t, map[string]string{"Big Orders.sql": `SET 'parallelism.default' = '3'; SET 'execution.checkpointing.interval' = '1 min';
SET 's3.secret-key' = 'hunter2'; SET 'execution.savepoint.path' = '/old';
CREATE TABLE o (n INT) WITH ('connector' = 'jdbc', 'url' = 'jdbc:postgresql://db/shop', 'table-name' = '${TABLE:-o}', 'username' = 'u', 'password' = 'hunter2');
INSERT INTO o VALUES (1);`})
	written := call(t, "", "manifest", "Big Orders.sql", "--state-dir", "s3://state/")
	written.expect(t, 0, "secretKeyRef", "a Secret named big-orders with the keys O_PASSWORD")
	written.lacks(t, "hunter2")
	configMap, deployment := resourcesIn(t, written.stdout)
	const want = "{v2_2 map[execution.checkpointing.dir:s3://state/big-orders/checkpoints execution.checkpointing.interval:1 min " +
		"execution.checkpointing.savepoint-dir:s3://state/big-orders/savepoints] {[--script EXECUTE PLAN 'file:///opt/flink/fsqlc/filled/plan.json';] 3 savepoint}}"
	if got := fmt.Sprint(deployment.Spec); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}

	const password = "a\"b\\c&${TABLE}\n\té"
	putFile(t, "fill.sh", configMap.Data["fill.sh"])
	putFile(t, "plan.json", configMap.Data["plan.json"])
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("bash is not installed")
	}
	fill := exec.Command("bash", "fill.sh", "plan.json", "filled.json")
	fill.Env = append(os.Environ(), "FSQLC_O_PASSWORD="+password)
	if said, err := fill.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, said)
	}
	_, value, _ := strings.Cut(textOf(t, "filled.json"), `"password":`)
	var filled string
	if err := json.NewDecoder(strings.NewReader(value)).Decode(&filled); err != nil || filled != password {
		t.Errorf("the password is %q: %v", filled, err)
	}
}

func TestAManifestKeepsTheIDsOfTheOneThatItReplaces(t *testing.T) {
	inRepository(t, map[string]string{"fsqlc.yaml": "catalogs: tables.sql", "tables.sql": upgradeTables})
	var names []string
	for _, job := range []string{maxJob, sumJob, sumJob} {
		putFile(t, "job.sql", job)
		call(t, "", "compile", "job.sql", "-o", "plan.json").expect(t, 0, "", "")
		call(t, "", "manifest", "job.sql", "-o", "job.yaml").expect(t, 0, "", "")
		configMap, _ := resourcesIn(t, textOf(t, "job.yaml"))
		if names = append(names, configMap.Metadata.Name); configMap.Data["plan.json"] != textOf(t, "plan.json") {
			t.Errorf("the manifest's plan is not that of compile:\n%s", configMap.Data["plan.json"])
		}
	}
	if names[0] == names[1] || names[1] != names[2] {
		t.Errorf("the ConfigMap's name does not follow its plan: %v", names)
	}
}

func TestWhatHasNoManifest(t *testing.T) {
	call(t, printNumbers, "manifest", "-", "--flink", "1.20").expect(t, 3, "", "no class that executes a plan")
	call(t, printNumbers, "manifest", "-", "-D", "execution.runtime-mode=batch").expect(t, 3, "", "batch job")
	call(t, printNumbers, "manifest", "-", "--name", "A b").expect(t, 2, "", "such as a-b")
	call(t, printNumbers+"INSERT INTO numbers VALUES (2);", "manifest", "-").expect(t, 2, "", "statement set")
}

func TestTheManifestOfAPlanKeepsTheSettingsThatARestoreDependsOn(t *testing.T) {
	inRepository(t, map[string]string{"job.sql": `SET 'pipeline.max-parallelism' = '720'; SET 'fs.obs.sk' = 'hunter2';
SET 'fs.azure.sas.box.shop.blob.core.windows.net' = 'hunter2';
CREATE TABLE o (n INT) WITH ('connector' = 'print'); INSERT INTO o VALUES (1);`})
	call(t, "", "manifest", "job.sql").lacks(t, "hunter2")
	call(t, "", "compile", "job.sql", "-o", "plan.json").expect(t, 0, "", "")
	call(t, "", "manifest", "plan.json").expect(t, 0, `pipeline.max-parallelism: "720"`, "with -D")
	call(t, "", "manifest", "plan.json", "-o", "deploy/job.yaml").expect(t, 0, "", "")
}

func TestAManifestKeepsTheNameOfTheOneThatItReplaces(t *testing.T) {
	inRepository(t, map[string]string{"job.sql": printNumbers})
	call(t, "", "manifest", "job.sql", "-o", "job.yaml", "--namespace", "shop").expect(t, 0, "", "")
	call(t, "", "manifest", "job.sql", "-o", "job.yaml", "-D", "pipeline.name=renamed").expect(t, 0, "", "")
	if text := textOf(t, "job.yaml"); !strings.Contains(text, "  name: job\n  namespace: shop\n") {
		t.Errorf("the deployment has moved:\n%s", text)
	}
	call(t, "", "run", "job.yaml").expect(t, 0, "+I[1]", "")
}
