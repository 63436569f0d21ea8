package catalog_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/fsqlc/fsqlc/catalog"
)

func TestShown(t *testing.T) {
	for _, c := range []struct{ key, value, want string }{
		{"password", "hunter2", catalog.Hidden},
		{"password", "${PW:-hunter2}", catalog.Hidden},
		{"password", "${PW}", "${PW}"},
		{"s3.access-key", "AKIA", catalog.Hidden},
		{"avro-confluent.basic-auth.user-info", "a:b", catalog.Hidden},
		{"avro-confluent.basic-auth.credentials-source", "USER_INFO", "USER_INFO"},
		{"properties.sasl.jaas.config", `Module required password="x";`, catalog.Hidden},
		{"properties.sasl.jaas.config", `Module required password="${PW}";`, `Module required password="${PW}";`},
		{"url", "jdbc:postgresql://ada:p@ss@db/shop", "jdbc:postgresql://ada:******@db/shop"},
		{"url", "jdbc:mysql://db:3306/shop?user=ada&password=x&ssl=true", "jdbc:mysql://db:3306/shop?user=ada&password=******&ssl=true"},
		{"url", "jdbc:postgresql://ada:${PW}@db/shop", "jdbc:postgresql://ada:${PW}@db/shop"},
		{"key.fields", "id", "id"},
		{"db.password.source", "hunter2", catalog.Hidden},
		{"github.pat", "hunter2", catalog.Hidden},
		{"pasword", "hunter2", catalog.Hidden},
		{"passport", "P1", "P1"},
		{"db.pswd", "hunter2", catalog.Hidden},
		{"fields.token_id.min", "1", "1"},
		{"fields.password.length", "8", "8"},
		{"tokenizer", "standard", "standard"},
		{"max-tokens", "100", "100"},
		{"use-token", "true", "true"},
		{"properties.sasl.oauthbearer.token.endpoint.url", "https://id/token", "https://id/token"},
		{"properties.sasl.jaas.config", "a.IAMLoginModule required;", "a.IAMLoginModule required;"},
		{"properties.sasl.jaas.config", `a.Krb5 required useKeyTab=true keyTab="/k" principal="a@B";`, `a.Krb5 required useKeyTab=true keyTab="/k" principal="a@B";`},
		{"properties.sasl.jaas.config", `a.Own required pin="1234";`, catalog.Hidden},
		{"properties.sasl.jaas.config", `hunter2`, catalog.Hidden},
		{"url", "jdbc:mysql://db:3306/shop?user=me@corp.com", "jdbc:mysql://db:3306/shop?user=me@corp.com"},
		{"url", "jdbc:mysql://db:${PORT}/shop?user=me@corp.com", "jdbc:mysql://db:${PORT}/shop?user=me@corp.com"},
		{"url", "jdbc:oracle:thin:@db:1521/orcl", "jdbc:oracle:thin:@db:1521/orcl"},
		{"url", "jdbc:oracle:thin:scott/${PW}@db:1521/orcl", "jdbc:oracle:thin:scott/${PW}@db:1521/orcl"},
		{"path", "abfss://box@account.dfs.core.windows.net/key=1", "abfss://box@account.dfs.core.windows.net/key=1"},
		{"hosts", "secrets:9092,token:9092", "secrets:9092,token:9092"},
	} {
		if got := catalog.Shown(c.key, c.value); got != c.want || catalog.IsSecret(c.key, c.value) != (c.want != c.value) {
			t.Errorf("%s = %s: got %s", c.key, c.value, got)
		}
	}
}

func TestOnlyTheSecretPartOfAValueIsHidden(t *testing.T) {
	for _, c := range []struct{ form, secret string }{
		{"jdbc:oracle:thin:scott/§@db:1521/orcl", "h@nter2"},
		{"jdbc:oracle:thin:scott/§@//db:1521/orcl", `"a b"`},
		{"https://open.feishu.cn/open-apis/bot/v2/hook/§", "0a1b-2c3d"},
		{"jdbc:db2://db:50000/x:password=§;user=u;", "a&b,c"},
		{"jdbc:sqlserver://db:1433;user=sa;password={§};encrypt=true", "a;b"},
		{"jdbc:teradata://db/USER=u,PASSWORD=§,TMODE=ANSI", "hunter2"},
		{"jdbc:mysql://(host=db,user=u,password=§)/x", "hunter2"},
		{"jdbc:mysql://address=(host=db)(password=§)/x", "hunter2"},
		{"jdbc:mysql://me@corp.com:§@db/x?user=a@b", "p@ss/w#rd?"},
		{"jdbc:databricks://h:443/d;UID=token;PWD=§", "dapi1"},
		{"jdbc:snowflake://a/?private_key_file_pwd=§&db=x", "hunter2"},
		{"mongodb://u:§@a:27017,b:27017/?replicaSet=r", "1234"},
		{"http://u:§@a:9200;http://u:§@b:9200", "hunter2"},
		{"jdbc:teradata://db/PASSWORD=§,USER=u", "hunter2"},
		{"Server=db; Password = §; Encrypt=yes", "hunter2"},
		{"Accept: text/plain, X-Api-Key: §", "hunter2"},
		{"user:u,password:§,ssl:true", "hunter2"},
		{"https://e/back#access_token=§&state=1", "hunter2"},
		{"https://discord.com/api/webhooks/§", "12/hunter2"},
		{"session §", "eyJhbGciOiJub25lIn0.eyJhIjoxfQ.c2ln"},
		{"redis://:§@cache:6379", "hunter2"},
		{"u:§@tcp(db:3306)/x", "hunter2"},
		{"host=db user=u password=§ dbname=x", "hunter2"},
		{"Server=db; User Id=u; Password=§; Encrypt=yes", "two words"},
		{"Endpoint=sb://x/;SharedAccessKeyName=r;SharedAccessKey=§", "a+b/c="},
		{"AccountName=a;AccountKey=§;EndpointSuffix=core", "a+b/c=="},
		{"https://a.blob/c?sv=1&sig=§&sp=r", "a%2Fb"},
		{"https://e/api?key=§", "hunter2"},
		{"https://e/api?v=1&api-key=§", "hunter2"},
		{"https://e/api?access_key=§", "hunter2"},
		{"https://§@e/api", "hunter2"},
		{"https://§:x-oauth-basic@e/api", "hunter2"},
		{"https://e/§/send", "${BOT_TOKEN:-hunter2}"},
		{`{"user": "u", "clientSecret": "§"}`, "hunter2"},
		{"-Dx=1 -Djavax.net.ssl.keyStorePassword=§ -Dy=2", "hunter2"},
		{"X-Id: 1, Bearer §", "abc.def.ghi"},
	} {
		value := strings.ReplaceAll(c.form, "§", c.secret)
		if got := catalog.Shown("address", value); got != strings.ReplaceAll(c.form, "§", catalog.Hidden) {
			t.Errorf("%s: got %s", value, got)
		}
		secrets := map[string]string{}
		got := catalog.SecretKeys{}.Extract("t", "address", value, secrets)
		if got != strings.ReplaceAll(c.form, "§", "${T_ADDRESS_SECRET}") || secrets["T_ADDRESS_SECRET"] != c.secret || catalog.IsSecret("address", got) {
			t.Errorf("%s: got %s and %v", value, got, secrets)
		}
		if got := catalog.Redact("('address' = '" + value + "', 'user' = 'ada')"); strings.Contains(got, c.secret) || !strings.Contains(got, "'user' = 'ada'") {
			t.Errorf("%s: got %s", value, got)
		}
	}
}

func TestNamesOfSecrets(t *testing.T) {
	for _, name := range strings.Fields("pwd db.pass key.passphrase dbPwd authToken DB_PASSWORD_2 fs.azure.account.key.a.blob X-Api-Key sink.auth ssl.key.pem kerberos.keytab.base64") {
		if !catalog.IsSecretName(name) {
			t.Errorf("%s is a secret", name)
		}
	}
	for _, name := range strings.Fields("PARTITION_KEY TOKEN_ID TOKEN_TABLE bypass auth.type password-file SharedAccessKeyName fields.pwd.max") {
		if catalog.IsSecretName(name) {
			t.Errorf("%s is no secret", name)
		}
	}
}

func TestRedactHidesSecretsAndKeepsColumns(t *testing.T) {
	for _, line := range []string{
		`'user' = 'ada', 'password' = 'hunter''2é', 'port' = '1'`,
		`'password' = hunter2, 'user' = 'ada'`,
		`'user' = 'ada', 'password' /* old */ = /* new */ 'hunter2'`,
		"'user' = 'ada', 'password' = -- new\n 'hunter2'",
		`CREATE USER ada IDENTIFIED BY 'hunter2'`,
		`options: {user: ada, password: hunter 2}`,
		`'properties.sasl.jaas.config' = 'Module required password="hunter2";' -- ada`,
		`'url' = 'https://ada:hunter2@host'`,
		`('user' = 'ada', 'password' = 'ab'hunter2')`,
		`('user' = 'ada', 'password' = 'ab',hunter2')`,
		`('user' = 'ada', 'password='hunter2')`,
		`('user' = 'ada', 'password' = 'hunter2`,
		`('user' = 'ada', "password" = "hunter2")`,
		`('user' = 'ada', ‘password’ = ‘hunter2’)`,
		`('user' = 'ada', 'password' = 'a", "hunter2')`,
		"('user' = 'ada', 'password' =\n  'a\nhunter2')",
		"  password: a, hunter2\n  user: ada",
		"  password: >\n    a: hunter2\n  user: ada",
		"  password:\n    hunter2\n  user: ada",
		"  secrets:\n    user: ada\n    pwd: hunter2",
	} {
		got := catalog.Redact(line)
		if strings.Contains(got, "hunter") || !strings.Contains(got, "ada") || utf8.RuneCountInString(got) != utf8.RuneCountInString(line) {
			t.Errorf("%s\ngives %s", line, got)
		}
	}
}

func TestACommaInThePlaceOfTheEqualsSign(t *testing.T) {
	if got := catalog.Redact("('table-name' = 'secrets', 'user' = 'u', 'password', 'abc')"); got != "('table-name' = 'secrets', 'user' = 'u', 'password', '***')" {
		t.Error(got)
	}
}
